"""Solves one hand frame after frame: warm starts, sub-steps, and a way out when it is stuck."""

import math
from typing import NamedTuple

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.bfgs import Solution, solve
from ros_handpose.contact.problem import Gaps, Pins, Problem
from ros_handpose.contact.realism import damped_prior
from ros_handpose.contact.rig import WRIST_MOTORS, Rig
from ros_handpose.contact.surroundings import surroundings
from ros_handpose.contact.survey import Survey, survey_pose
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.skin import PALM
from ros_handpose.hand.tree import Links
from ros_handpose.scene.field import Field

MOST_SUBSTEPS = 12
SUBSTEP_ITERATIONS = 4
STUCK_DEPTH = 0.002


class Wish(NamedTuple):
    """What the hand would do if nothing were there."""

    wrist: Pose
    joints: Array  # (M,) of the hand, without the wrist's motors
    precision: Array  # (M, M)
    elapsed: float
    give: float = 1.0  # how much more readily than usual the wrist yields


class Posed(NamedTuple):
    """A solved frame."""

    wish: Wish
    problem: Problem
    start: Array
    solution: Solution
    links: Links  # the wrist's links first
    touching: Survey  # of all objects
    room: float  # the least gap of any finger; negative inside an object

    @property
    def joints(self) -> Array:
        return self.solution.motors[WRIST_MOTORS:]

    @property
    def wrist(self) -> Pose:
        """As shown."""
        return Pose(self.links.position[WRIST_MOTORS], self.links.rotation[WRIST_MOTORS])


class Poser:
    def __init__(self, rig: Rig, iterations: int) -> None:
        self._rig, self._iterations = rig, iterations
        self._longest_finger = float(rig.finger_lengths.max())
        self._substep = float(rig.skin.radius.min())  # any further, and a centre could cross a wall

    def pose(
        self, wish: Wish, field: Field, pins: Pins, gaps: Gaps, last: Posed | None, came_from: Pose
    ) -> Posed:
        """`came_from` is the wrist's last pose, moved along with the object that it is at."""
        rig, base = self._rig, (wish.wrist.position, wish.wrist.rotation)
        start, wished = (
            (last.solution.motors, last.wish.joints) if last else (_free(wish), wish.joints)
        )
        prior = damped_prior(wish.joints, wish.precision, start, wished, wish.elapsed, wish.give)
        pairs, rows = surroundings(rig.tree, rig.skin, rig.pairs, rig.reach, field, start, *base)
        problem = Problem(rig.tree, rig.skin, pairs, *base, prior, pins, gaps, field, rows)
        if last and len(rows):
            start = self._swept(problem, start, came_from, wish.wrist, last.room)
        posed = self._solved(wish, problem, start)
        return posed if posed.room > -STUCK_DEPTH else self._freed(posed)

    def _solved(self, wish: Wish, problem: Problem, start: Array) -> Posed:
        rig, base = self._rig, (problem.base_position, problem.base_rotation)
        solution = solve(problem, start, self._iterations)
        seen = survey_pose(
            rig.tree,
            rig.skin,
            rig.layout.patch,
            solution.motors,
            *base,
            problem.field,
            problem.obstacles,
        )
        return Posed(wish, problem, start, solution, *seen)

    def _swept(self, problem: Problem, start: Array, old: Pose, new: Pose, room: float) -> Array:
        """Bring the hand along its way in short steps, so that it stays on its side of a wall."""
        distance, angle = old.distance_to(new)
        travel = distance + angle * self._longest_finger
        room = max(room, 0.0)
        if travel < room + self._substep:
            return start
        steps = min(math.ceil((travel - room) / self._substep), MOST_SUBSTEPS)
        for step in range(1, steps):
            between = old.toward(new, (room + (travel - room) * step / steps) / travel)
            moved = problem._replace(base_position=between.position, base_rotation=between.rotation)
            start = solve(moved, start, SUBSTEP_ITERATIONS).motors
        return start

    def _freed(self, stuck: Posed) -> Posed:
        """A finger that lies across a thin wall has no downhill way out: start it elsewhere."""
        rig, best, finger = self._rig, stuck, self._rig.layout.finger
        motors = np.isin(
            rig.motor_finger, finger[(finger != PALM) & (stuck.touching.gap < -STUCK_DEPTH)]
        )
        for elsewhere in (_free(stuck.wish), np.clip(0.0, rig.tree.lower, rig.tree.upper)):
            start = np.where(motors, elsewhere, stuck.solution.motors)
            other = self._solved(stuck.wish, stuck.problem, start)
            if other.solution.cost < 0.7 * best.solution.cost:  # a near tie would flicker
                best = other
        return best


def _free(wish: Wish) -> Array:
    return np.concatenate([np.zeros(WRIST_MOTORS), wish.joints])
