"""Moves a held object toward the user's goal, as far as the fingers can follow."""

import math
from collections.abc import Callable

from ros_handpose.arrays import Array
from ros_handpose.contact.anchors import PART_GAP
from ros_handpose.contact.gait import Gait
from ros_handpose.contact.grasp import Grasp
from ros_handpose.contact.poser import Posed, Wish
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.skin import PALM

SPEED, TURN_RATE = 0.12, 1.5  # of the object in the hand, in m/s and rad/s
FURTHEST = 0.025  # from where it was taken; regrasps would walk it out of the hand
ALLOWED_MISS = 0.0006
MOST_IDLE_REGRASPS = 8  # in a row, after which the object has gone as far as it can
_SLOWEST, _SLOWING_DOWN, _SPEEDING_UP = 0.15, 0.03, 0.1  # a share of full pace; seconds
_FRICTION_SHARE = 0.9
_HEADWAY = 0.1  # seconds of motion that count as progress


class Steering:
    """Lives as long as one grasp."""

    def __init__(self, grasp: Grasp, gait: Gait) -> None:
        self._grasp, self._gait = grasp, gait
        self._idle_regrasps, self._moved_for, self._pace = 0, 0.0, 1.0
        self._middle: tuple[Array, Array] | None = None  # of the grasp: in the object, in the hand

    def step(
        self, attempt: Callable[[Pose], Posed], wish: Wish, pose: Pose, goal: Pose
    ) -> tuple[Posed, Pose]:
        """Try a short step from `pose`. If a contact can't follow, stay, and move that finger."""
        elapsed, goal = wish.elapsed, self._within_reach(wish.wrist, pose, goal)
        distance, angle = pose.distance_to(goal)
        needed = max(distance / SPEED, angle / TURN_RATE, 1e-9)
        ahead = pose.toward(goal, min(self._pace * elapsed / needed, 1.0))
        posed = attempt(ahead)
        finger = self._left_behind(posed)
        if finger is None and not self._weakens(posed):
            self._moved_for += self._pace * elapsed
            self._pace = min(self._pace * math.exp(elapsed / _SPEEDING_UP), 1.0)
            if self._moved_for > _HEADWAY:
                self._idle_regrasps = 0
            return posed, ahead
        # Much of the strain is only damping, so going slower often does without a regrasp.
        self._pace = max(self._pace * math.exp(-elapsed / _SLOWING_DOWN), _SLOWEST)
        stuck = self._pace == _SLOWEST and not self._grasp.travels
        if stuck and self._idle_regrasps < MOST_IDLE_REGRASPS:
            self._idle_regrasps, self._moved_for = self._idle_regrasps + 1, 0.0
            self._gait.move_on(finger)
        return attempt(pose), pose

    def _within_reach(self, wrist: Pose, pose: Pose, goal: Pose) -> Pose:
        if self._middle is None:
            anchors = self._grasp.anchors
            points = anchors.point[anchors.active if anchors.active.any() else self._grasp.pads]
            middle = (points.min(0) + points.max(0)) / 2
            self._middle = middle, wrist.unapply(pose.apply(middle))
        offset = goal.apply(self._middle[0]) - wrist.apply(self._middle[1])
        beyond = 1 - FURTHEST / max(math.hypot(*offset), FURTHEST)
        return Pose(goal.position - beyond * offset, goal.rotation)

    def _left_behind(self, posed: Posed) -> int | None:
        """The finger that is furthest from its contact or deepest in an object, if too much so."""
        grasp, rig = self._grasp, self._grasp.rig
        misses = grasp.misses(posed)[grasp.pads].tolist()
        for finger, gap in zip(rig.patch_finger.tolist(), posed.touching.gap.tolist(), strict=True):
            if finger != PALM:
                misses[finger] = 0.0 if finger in grasp.travels else max(misses[finger], -gap)
        return misses.index(max(misses)) if max(misses) > ALLOWED_MISS else None

    def _weakens(self, posed: Posed) -> bool:
        """Pads that roll, or lose touch, can walk an object out of the hand."""
        active = self._grasp.anchors.active
        staying = active & (posed.touching.gap < PART_GAP)
        after = self._grasp.unsteadiness(staying, posed.touching, _FRICTION_SHARE)
        return after > 0 and after > self._grasp.unsteadiness(active, None, _FRICTION_SHARE) + 1e-4
