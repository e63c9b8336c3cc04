"""Solves one hand frame after frame: warm starts, sub-steps, and a way out when it is stuck."""

import math
from typing import NamedTuple

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.bfgs import Solution, solve
from ros_handpose.contact.problem import Problem, rebased
from ros_handpose.contact.rig import WRIST_MOTORS, Rig
from ros_handpose.contact.survey import Survey, survey_pose
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.skin import PALM
from ros_handpose.hand.tree import Links
from ros_handpose.kept import Kept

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

    @property
    def motors(self) -> Array:
        """With a wrist that does not yield."""
        return np.concatenate([np.zeros(WRIST_MOTORS), self.joints])


class Posed(NamedTuple):
    """A solved frame."""

    wish: Wish
    object_pose: Pose | None  # of what the fingers close on
    problem: Kept[Problem]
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
        self, wish: Wish, object_pose: Pose | None, problem: Kept[Problem], last: Posed | None
    ) -> Posed:
        start = last.solution.motors if last else wish.motors
        if last:
            came_from = last.wish.wrist
            if object_pose and last.object_pose:  # only the way relative to the object counts
                came_from = object_pose @ came_from.relative_to(last.object_pose)
            start = self._swept(problem, start, came_from, wish.wrist, last.room)
        posed = self._solved(wish, object_pose, problem, start)
        return posed if posed.room > -STUCK_DEPTH else self._freed(posed)

    def _solved(
        self, wish: Wish, object_pose: Pose | None, problem: Kept[Problem], start: Array
    ) -> Posed:
        solution = solve(problem, start, self._iterations)
        seen = survey_pose(problem, self._rig.layout.patch, solution.motors)
        return Posed(wish, object_pose, problem, start, solution, *seen)

    def _swept(
        self, problem: Kept[Problem], start: Array, old: Pose, new: Pose, room: float
    ) -> Array:
        """Bring the hand along its way in short steps, so that it stays on its side of a wall."""
        distance, angle = old.distance_to(new)
        travel = distance + angle * self._longest_finger
        room = max(room, 0.0)
        if travel < room + self._substep:
            return start
        steps = min(math.ceil((travel - room) / self._substep), MOST_SUBSTEPS)
        for step in range(1, steps):
            between = old.toward(new, (room + (travel - room) * step / steps) / travel)
            moved = rebased(problem, between.position, between.rotation)
            start = solve(moved, start, SUBSTEP_ITERATIONS).motors
        return start

    def _freed(self, stuck: Posed) -> Posed:
        """A finger that lies across a thin wall has no downhill way out: start it elsewhere."""
        rig, best, finger = self._rig, stuck, self._rig.layout.finger
        motors = np.isin(
            rig.motor_finger, finger[(finger != PALM) & (stuck.touching.gap < -STUCK_DEPTH)]
        )
        for elsewhere in (stuck.wish.motors, np.clip(0.0, rig.tree.lower, rig.tree.upper)):
            start = np.where(motors, elsewhere, stuck.solution.motors)
            other = self._solved(stuck.wish, stuck.object_pose, stuck.problem, start)
            if other.solution.cost < 0.7 * best.solution.cost:  # a near tie would flicker
                best = other
        return best
