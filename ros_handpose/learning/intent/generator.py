"""Generated episodes: reaching, carrying, setting down and letting go; and passing by."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ros_handpose.arrays import Array
from ros_handpose.geometry.pose import Pose
from ros_handpose.intent.postures import FLAT, GRASP_CENTRE
from ros_handpose.learning.intent import paths
from ros_handpose.learning.intent.captures import AIMING_TICKS, EARLY_TICKS
from ros_handpose.learning.intent.episodes import (
    Episode,
    Prop,
    Random,
    ease,
    pack_props,
    table,
    wander,
)
from ros_handpose.learning.intent.grasps import Grasp, find_grasp, hand_turn
from ros_handpose.learning.intent.paths import UP, Path, move, stay, ticks_of, yawed
from ros_handpose.learning.intent.solids import Solid, random_solid
from ros_handpose.learning.intent.styles import Style
from ros_handpose.learning.intent.sweeps import cleared, distances_to, swept_skin

_BACK_OUT = np.array([-0.6, 0.0, 0.8])  # how a hand leaves what it holds, in its own frame


@dataclass(frozen=True)
class Generator:
    style: Style
    seed: int  # of the compound shapes

    def reach(self, random: Random, release: bool) -> Episode:
        """Take an object and carry it; then, with `release`, set it down and leave."""
        while True:
            solid, size = random_solid(random, self.seed), _hand_size(random)
            props = _setting(solid, random, may_float=not release)
            grasp = find_grasp(pack_props(props), solid.extent, size, self.style, random)
            if grasp and (episode := self._reach(props, grasp, size, release, random)):
                return episode

    def passing(self, random: Random, stopping: bool) -> Episode:
        """Go by an object with 1 to 12 cm to spare; or stop near it, but not around it."""
        while True:
            solid, size = random_solid(random, self.seed), _hand_size(random)
            props = _setting(solid, random, may_float=True)
            wrist = _past(props[0].position[0], solid.extent, stopping, random)
            ticks = len(wrist.position)
            joints = self._idle(ticks, random)
            still = tuple(
                Prop.still(p.shape, p.position[0], p.rotation[0], ticks, p.static) for p in props
            )
            episode = Episode(
                size, *wrist, joints, np.zeros(ticks, bool), np.full(ticks, -1), still
            )
            if _passes(episode, stopping) and (clear := cleared(episode, self.style)):
                return clear

    def _reach(
        self, props: tuple[Prop, ...], grasp: Grasp, size: float, release: bool, random: Random
    ) -> Episode | None:
        start = Pose(props[0].position[0], props[0].rotation[0])
        coming = _approach(grasp.wrist, random)
        waiting = stay(grasp.wrist, ticks_of(random, 0.03, 2.5 if random.random() < 0.2 else 0.5))
        carrying = _carry(grasp.wrist, start.position, release, random)
        wrist, carried = (
            paths.joined(coming, waiting, carrying),
            carrying.carrying(grasp.wrist.inverse() @ start),
        )
        arrived, set_down = len(coming.position), len(wrist.position)
        left = np.linalg.norm(coming.position - grasp.wrist.position, axis=1)
        landed = int(np.argmax(left < random.uniform(0.004, 0.015)))
        closed = min(landed + 3, arrived)
        joints = [
            self._closing(grasp, closed, random),
            np.tile(grasp.joints, (set_down - closed, 1)),
        ]
        thing = paths.joined(stay(start, set_down - len(carried.position)), carried)
        if release:
            resting = stay(
                wrist.pose(-1), ticks_of(random, 0.2, 2.5 if random.random() < 0.2 else 0.7)
            )
            leaving = _approach(wrist.pose(-1), random).reversed()
            after = len(resting.position) + len(leaving.position)
            joints.append(self._opening(grasp, after, random))
            wrist, thing = (
                paths.joined(wrist, resting, leaving),
                paths.joined(thing, stay(thing.pose(-1), after)),
            )
        ticks = np.arange(len(wrist.position))
        wrist = paths.trembling(
            wrist, random, np.where((ticks > arrived - 6) & (ticks < set_down + 6), 0.4, 1.0)
        )
        first, last = landed - EARLY_TICKS, set_down
        others = (
            Prop.still(p.shape, p.position[0], p.rotation[0], len(ticks), p.static)
            for p in props[1:]
        )
        episode = Episode(
            size,
            *wrist,
            np.concatenate(joints),
            (ticks >= first) & (ticks < last),
            np.where((ticks >= first - AIMING_TICKS) & (ticks < last), 0, -1),
            (Prop(props[0].shape, *thing), *others),
        )
        return cleared(episode, self.style)

    def _idle(self, ticks: int, random: Random) -> Array:
        drift = wander(random, ticks, len(FLAT), 25) @ np.linalg.cholesky(self.style.covariance).T
        return self.style.sample(random, 0.4) + 0.15 * drift

    def _closing(self, grasp: Grasp, ticks: int, random: Random) -> Array:
        """The hand opens wider than the object, most at about two thirds of the way, and closes."""
        share = np.linspace(0, 1, ticks)[:, None]
        widest, idle = random.uniform(0.55, 0.75), self._idle(ticks, random)
        shaped = idle + ease(share / widest) * (_opened(grasp, random) - idle)
        return shaped + ease((share - widest) / (1 - widest)) * (grasp.joints - shaped)

    def _opening(self, grasp: Grasp, ticks: int, random: Random) -> Array:
        tick = np.arange(ticks)[:, None]
        opening = grasp.joints + ease(tick / 10) * (_opened(grasp, random) - grasp.joints)
        return opening + ease((tick - ticks) / 20 + 1) * (self._idle(ticks, random) - opening)


def _hand_size(random: Random) -> float:
    return float(np.exp(random.normal(0.02, 0.08)))


def _opened(grasp: Grasp, random: Random) -> Array:
    return grasp.joints + random.uniform(0.2, 0.45) * (FLAT - grasp.joints)


def _setting(solid: Solid, random: Random, may_float: bool) -> tuple[Prop, ...]:
    """The object, on a table whose top is at z = 0; or above it, as when it is handed over."""
    position, turn = UP * solid.extent[2] / 2, yawed(random.uniform(0, 2 * np.pi)) @ solid.rest
    if may_float and random.random() < 0.25:
        position = position + UP * random.uniform(0.1, 0.4)
        turn = Rotation.from_rotvec(random.normal(0, 0.8, 3)).as_matrix() @ turn
    top = np.r_[random.uniform(-0.15, 0.15, 2), 0.0]
    return Prop.still(solid.shape, position, turn, 1), table(top, random.uniform(0.7, 1.4), 1)


def _approach(goal: Pose, random: Random) -> Path:
    """From rest somewhere behind the hand, coming in along the way that the hand is open."""
    heading = np.arctan2(goal.rotation[1, 0], goal.rotation[0, 0]) + random.normal(0, 0.6)
    away = random.uniform(0.15, 0.55)
    position = goal.position - away * yawed(heading)[:, 0]
    position[2] = max(goal.position[2] + random.normal(0.02, 0.1), random.uniform(0.06, 0.1))
    start = goal.toward(Pose(position, yawed(heading) @ hand_turn(random)), random.uniform(0.4, 1))
    start = Pose(position, start.rotation)
    back = goal.rotation @ _BACK_OUT + random.normal(0, 0.2, 3) + 0.2 * UP
    ticks = ticks_of(random, 0.6 + away / 2, 3.0 if random.random() < 0.15 else 1.1 + away)
    leaving = (goal.position - position) / 4 + UP * random.uniform(0, 0.1)
    arriving = back * random.uniform(0.05, 0.13) + (position - goal.position) / 8
    reach = move(start, goal, ticks, leaving, arriving, random.uniform(0.7, 1.0))
    if random.random() < 0.5:  # a brisk reach does not creep up on its goal
        far = np.linalg.norm(reach.position - goal.position, axis=1) > 0.003
        reach = paths.joined(Path(reach.position[far], reach.rotation[far]), stay(goal, 1))
    return paths.joined(stay(start, ticks_of(random, 0.03, 0.4)), reach)


def _carry(wrist: Pose, centre: Array, release: bool, random: Random) -> Path:
    """Lift, wander and turn, with pauses; with `release`, end with the object on the table."""
    legs, here = [], wrist
    for _ in range(random.integers(0 if release else 1, 3)):
        place = wrist.position + np.r_[random.normal(0, 0.1, 2), random.uniform(0.08, 0.3)]
        turn = Rotation.from_rotvec(random.normal(0, random.choice([0.15, 0.5]), 3)).as_matrix()
        there = Pose(place, turn @ wrist.rotation)
        legs += [move(here, there, ticks_of(random, 0.5, 1.2), 0.06 * UP, 0.0 * UP)]
        legs += [stay(there, ticks_of(random, 0.03, 1.5))]
        here = there
    if release:
        # With nothing to feel, people stop a little above a virtual table, or in it.
        shift = np.r_[random.normal(0, 0.1, 2), random.uniform(-0.003, 0.012) * random.random()]
        turn = yawed(random.normal(0, 0.3))
        down = Pose(centre + shift + turn @ (wrist.position - centre), turn @ wrist.rotation)
        arc = UP * random.uniform(0.05, 0.15)
        legs.append(move(here, down, ticks_of(random, 0.6, 1.6), arc * (not legs), arc, 0.85))
    return paths.joined(*legs)


def _past(centre: Array, extent: Array, stopping: bool, random: Random) -> Path:
    """Through, or to and from, a place near an object."""
    axes, side = yawed(random.normal(0, 0.5)) @ hand_turn(random), random.normal(size=3)
    side[2] = abs(side[2])
    side /= np.linalg.norm(side)
    place = centre + side * (extent.max() / 2 + random.uniform(0.03, 0.16)) - axes @ GRASP_CENTRE
    if stopping:
        near = Pose(place, axes)
        pause = stay(near, ticks_of(random, 0.2, 2.5))
        path = paths.joined(_approach(near, random), pause, _approach(near, random).reversed())
    else:
        along = np.cross(side, UP + random.normal(0, 0.3, 3))
        along *= random.choice([-1, 1]) / np.linalg.norm(along)
        start, end = (
            Pose(
                place + sign * random.uniform(0.2, 0.4) * along, yawed(random.normal(0, 0.2)) @ axes
            )
            for sign in (-1, 1)
        )
        path = move(start, end, ticks_of(random, 0.9, 3.5), 0.2 * along, -0.2 * along)
    return paths.trembling(path, random, np.ones(len(path.position)))


def _passes(episode: Episode, stopping: bool) -> bool:
    thing = episode.props[0]
    centres, radii = swept_skin(episode, 3)
    gap = (distances_to(thing, centres) - radii).min()
    middle = episode.origin + episode.size * episode.axes @ GRASP_CENTRE
    return bool(0.01 < gap < 0.12) and (not stopping or distances_to(thing, middle).min() > 0.05)
