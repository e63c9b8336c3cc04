"""Solves one hand frame after frame: warm starts, sub-steps, and a way out when it is stuck."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ros_handpose.arrays import Array, kernel
from ros_handpose.contact.bfgs import Solution, solve
from ros_handpose.contact.problem import Gaps, Pins, Problem
from ros_handpose.contact.realism import damped_prior
from ros_handpose.contact.rig import WRIST_MOTORS, Rig
from ros_handpose.contact.survey import Survey, survey
from ros_handpose.geometry.pose import Pose
from ros_handpose.geometry.vectors import norm, sub, vector
from ros_handpose.hand.skin import PALM, Skin
from ros_handpose.hand.tree import Links, forward, point_on
from ros_handpose.scene.field import Field, distance_to

SUBSTEP = 0.008  # about a finger's radius: moving further at once, it could pass through a wall
MOST_SUBSTEPS = 8
SUBSTEP_ITERATIONS = 4
STUCK_DEPTH = 0.002
NEAR = 0.06  # objects further than this from the skin are left out of the problem


class Wish(NamedTuple):
    """What the hand would do if nothing were there."""

    wrist: Pose
    joints: Array  # (M,) of the hand, without the wrist's motors
    precision: Array  # (M, M)
    elapsed: float


@dataclass(frozen=True, slots=True)
class Posed:
    """A solved frame."""

    wish: Wish
    problem: Problem
    start: Array
    solution: Solution
    links: Links  # the wrist's links first
    touching: Survey  # of all objects

    @property
    def joints(self) -> Array:
        return self.solution.motors[WRIST_MOTORS:]

    @property
    def wrist(self) -> Pose:
        """As shown."""
        return Pose(self.links.position[WRIST_MOTORS], self.links.rotation[WRIST_MOTORS])


class Poser:
    def __init__(self, rig: Rig, iterations: int) -> None:
        self.rig, self._iterations = rig, iterations
        self._on_finger = rig.patch_finger != PALM

    def pose(
        self, wish: Wish, field: Field, pins: Pins, gaps: Gaps, last: Posed | None, came_from: Pose
    ) -> Posed:
        """`came_from` is the wrist's last pose, moved along with the object that it is at."""
        rig, wrist = self.rig, wish.wrist
        free = np.concatenate([np.zeros(WRIST_MOTORS), wish.joints])
        start, correction = free, np.zeros(len(free))
        if last is not None:
            start, correction = last.solution.motors, last.solution.motors.copy()
            correction[WRIST_MOTORS:] -= last.wish.joints
        links = forward(rig.tree, start, wrist.position, wrist.rotation)
        problem = Problem(
            rig.tree,
            rig.skin,
            _near_pairs(rig.pairs, rig.skin, links),
            wrist.position,
            wrist.rotation,
            damped_prior(wish.joints, wish.precision, correction, wish.elapsed),
            pins,
            gaps,
            field,
            _near_objects(field, rig.skin, links, rig.reach),
        )
        if last is not None:
            start = self._swept(problem, start, came_from, wrist, last.touching.gap.min())
        posed = self._solved(wish, problem, start)
        return posed if self.depth(posed) < STUCK_DEPTH else self._freed(posed, free)

    def depth(self, posed: Posed) -> float:
        """Of the finger that is deepest in an object."""
        return -float(posed.touching.gap[self._on_finger].min())

    def _solved(self, wish: Wish, problem: Problem, start: Array) -> Posed:
        rig = self.rig
        solution = solve(problem, start, self._iterations)
        if not math.isfinite(solution.cost + solution.motors.sum()):
            solution = Solution(np.clip(start, rig.tree.lower, rig.tree.upper), math.inf, 0, False)
        links = forward(rig.tree, solution.motors, problem.base_position, problem.base_rotation)
        touching = survey(rig.skin, rig.patch, links, problem.field, problem.obstacles)
        return Posed(wish, problem, start, solution, links, touching)

    def _swept(self, problem: Problem, start: Array, old: Pose, new: Pose, room: float) -> Array:
        """Bring the hand along its way in short steps, so that it stays on its side of a wall."""
        distance, angle = old.distance_to(new)
        travel = distance + angle * self.rig.finger_lengths.max()
        if travel < max(room, SUBSTEP) or not len(problem.obstacles):
            return start
        steps = min(math.ceil(travel / SUBSTEP), MOST_SUBSTEPS)
        for step in range(1, steps):
            between = old.toward(new, step / steps)
            moved = problem._replace(base_position=between.position, base_rotation=between.rotation)
            start = solve(moved, start, SUBSTEP_ITERATIONS).motors
        return start

    def _freed(self, stuck: Posed, free: Array) -> Posed:
        """A finger that lies across a thin wall has no downhill way out: start it elsewhere."""
        rig, best = self.rig, stuck
        deep = rig.patch_finger[self._on_finger & (stuck.touching.gap < -STUCK_DEPTH)]
        motors = np.isin(rig.motor_finger, deep)
        for elsewhere in (free, np.clip(0.0, rig.tree.lower, rig.tree.upper)):
            start = np.where(motors, elsewhere, stuck.solution.motors)
            other = self._solved(stuck.wish, stuck.problem, start)
            if other.solution.cost < 0.7 * best.solution.cost:  # a near tie would flicker
                best = other
        return best


@kernel
def _near_objects(field: Field, skin: Skin, links: Links, reach: float) -> Array:
    rows, count = np.empty(len(field.kind), np.int64), 0
    for row in range(len(rows)):
        if distance_to(field, row, vector(links.position[0]))[0] > reach + NEAR:
            continue
        for s in range(len(skin.link)):
            if (
                distance_to(field, row, point_on(links, skin.link[s], vector(skin.local[s])))[0]
                < NEAR
            ):
                rows[count], count = row, count + 1
                break
    return rows[:count]


@kernel
def _near_pairs(pairs: Array, skin: Skin, links: Links) -> Array:
    """The pairs that could meet within one frame."""
    centres = [point_on(links, skin.link[s], vector(skin.local[s])) for s in range(len(skin.link))]
    near, count = np.empty_like(pairs), 0
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        if norm(sub(centres[a], centres[b])) < 2 * (skin.radius[a] + skin.radius[b]):
            near[count, 0], near[count, 1], count = a, b, count + 1
    return near[:count]
