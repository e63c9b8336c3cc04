"""Picking things up for an operator whose fingers are not tracked.

A robot's fingers are larger and slower than a person's, so its palm is led to where they can grasp.
"""

from typing import NamedTuple

from ros_handpose.arrays import Array
from ros_handpose.contact.result import HandState
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.hand.tree import locate
from ros_handpose.robot.approach import Approach
from ros_handpose.robot.jaws import Jaws
from ros_handpose.robot.model import RobotHand
from ros_handpose.robot.picking import LEVER, Pick
from ros_handpose.robot.planning import Planner
from ros_handpose.scene.field import pack
from ros_handpose.scene.snapshot import ObjectKey, Scene

_CONFIDENT = 0.3
_LEAD_TIME = 0.06  # seconds in which the palm follows a change of the plan
_LEAD_SPEED = 0.6  # m/s
_SECOND_THOUGHTS = 0.15  # seconds after the operator closes, in which the plan may still change


class Aim(NamedTuple):
    """What the robot would do if nothing were in its way."""

    motors: Array
    base: Pose
    scene: Scene
    closing_on: ObjectKey | None


class Assistance:
    def __init__(self, hand: RobotHand, jaws: Jaws, reach: float) -> None:
        self._hand, self._jaws, self._reach, self._planner = hand, jaws, reach, Planner(jaws)
        self.restart()

    def restart(self) -> None:
        self._approach: Approach | None = None
        self.pick: Pick | None = None
        self._offset, self._share, self._shape = IDENTITY, 0.0, self._hand.open
        self._grip = IDENTITY  # the base in the frame of the object that is being picked up

    def step(self, hand: HandState, free: Aim, sent: Array, firm: bool) -> Aim:
        """`sent` is the fingers' present command, and `firm` says that they squeeze."""
        if self.pick is not None and self.pick.is_over(hand, free.scene, free.base):
            self.pick = None
        if self.pick is None:
            self._plan(hand, free)
        if self.pick is not None:
            return self._picking(self.pick, hand, free, sent, firm)
        return self._nearing(free, sent, hand.intent.wrist.elapsed)

    def _plan(self, hand: HandState, free: Aim) -> None:
        intent, scene, approach = hand.intent, free.scene, self._approach
        key = hand.closing_on or (intent.target if intent.target_confidence > _CONFIDENT else None)
        row = scene.index(key or (approach.key if approach else None))
        if row < 0 or scene.objects[row].static or intent.fingers is not None:
            self._approach = None
            return
        item = scene.objects[row]
        if approach is None or approach.key != item.key:
            approach = self._approach = Approach(self._jaws, self._planner, item, self._reach)
        approach.plan(free.base, pack(scene), row, intent.wrist.elapsed)
        if hand.closing_on and approach.share > 0:
            self.pick = Pick(item, approach.bulk, scene, free.base)
            self._grip = item.pose.inverse() @ free.base @ self._offset

    def _nearing(self, free: Aim, sent: Array, elapsed: float) -> Aim:
        approach, goal = self._approach, IDENTITY
        share = approach.share if approach else 0.0
        if not share and self._share < 1e-3:
            self._offset, self._share = IDENTITY, 0.0
            return free
        if approach and share:
            goal = IDENTITY.toward(free.base.inverse() @ approach.palm(closing=False), share)
            self._shape = approach.fingers(shut=False)
        self._offset = _eased(self._offset, goal, elapsed)
        self._share += (share - self._share) * elapsed / (elapsed + _LEAD_TIME)
        motors = free.motors + self._share * (self._shape - free.motors)
        return Aim(
            motors, self._held_back(free.base @ self._offset, free.scene, sent), free.scene, None
        )

    def _picking(self, pick: Pick, hand: HandState, free: Aim, sent: Array, firm: bool) -> Aim:
        assert self._approach is not None
        if pick.phase == "arriving" and pick.time < _SECOND_THOUGHTS:
            self._approach.refine(hand.intent.wrist.elapsed)
        plan, base = self._planner.base, pick.pose @ self._grip
        if pick.phase != "carrying":
            base = _eased(base, plan, hand.intent.wrist.elapsed)
            if pick.phase == "arriving":
                base = self._held_back(base, pick.seen_in(free.scene), sent)
            self._grip = pick.pose.inverse() @ base
        pick.advance(hand, free.base, _way(base, plan), firm)
        shut, base = pick.phase != "arriving", pick.pose @ self._grip
        self._offset, self._share = free.base.inverse() @ base, 1.0
        self._shape = self._approach.fingers(shut)
        return Aim(self._shape, base, pick.seen_in(free.scene), pick.key if shut else None)

    def _held_back(self, base: Pose, scene: Scene, sent: Array) -> Pose:
        if self._approach is None or not self._approach.share:
            return base
        centres = locate(self._hand.mechanism.links(sent), self._hand.spheres)
        return self._approach.held_back(base, centres, pack(scene), scene.index(self._approach.key))


def _way(pose: Pose, goal: Pose) -> float:
    distance, angle = pose.distance_to(goal)
    return max(distance, LEVER * angle, 1e-9)


def _eased(pose: Pose, goal: Pose, elapsed: float) -> Pose:
    share = min(elapsed / (elapsed + _LEAD_TIME), _LEAD_SPEED * elapsed / _way(pose, goal))
    return pose.toward(goal, share)
