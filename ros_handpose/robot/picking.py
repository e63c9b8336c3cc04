"""One object, from the operator's closing on it to their letting go."""

from dataclasses import replace
from typing import Literal

from ros_handpose.contact.result import HandState
from ros_handpose.geometry.pose import Pose
from ros_handpose.robot.bulk import Bulk
from ros_handpose.scene.snapshot import Scene, SceneObject

LEVER = 0.1  # a turn counts as the way that a point this far out goes
_ARRIVED = 0.006
_LONGEST_ARRIVAL, _LONGEST_CLOSING = 0.8, 0.8  # seconds
_CATCHING_UP = 0.9


class Pick:
    """The palm comes in, waits until the fingers are firm, and catches up with the operator."""

    def __init__(self, item: SceneObject, bulk: Bulk, scene: Scene, base: Pose) -> None:
        """`base` is always where the operator's wrist puts the robot's."""
        self.key, self.pose = item.key, item.pose
        self.phase: Literal["arriving", "closing", "carrying"] = "arriving"
        self._bulk, self._start, self.time = bulk, item.pose, 0.0
        self._in_hand = base.inverse() @ item.pose
        self._rested = self._rests(item.pose, scene)

    def advance(self, hand: HandState, base: Pose, way_to_go: float, firm: bool) -> None:
        """Move on in time, and with it the object's `pose`."""
        self.time += hand.intent.wrist.elapsed
        if hand.held == self.key and hand.object_pose is not None:
            self._in_hand = base.inverse() @ hand.object_pose
        if self.phase == "arriving" and (way_to_go < _ARRIVED or self.time > _LONGEST_ARRIVAL):
            self.phase, self.time = "closing", 0.0
        elif self.phase == "closing" and (firm or self.time > _LONGEST_CLOSING):
            self.phase, self.time = "carrying", 0.0
        elif self.phase == "carrying":
            share, self.pose = self.time / _CATCHING_UP, base @ self._in_hand
            if share < 1:
                self.pose = self._start.toward(self.pose, share * share * (3 - 2 * share))

    def is_over(self, hand: HandState, scene: Scene, base: Pose) -> bool:
        """A guess that the operator lets go counts only where the object can rest."""
        if scene.index(self.key) < 0 or hand.closing_on == self.key:
            return scene.index(self.key) < 0
        guessed = hand.intent.grip is None and hand.intent.fingers is None
        return not (guessed and self._rested) or self._rests(base @ self._in_hand, scene)

    def seen_in(self, scene: Scene) -> Scene:
        """With the object where the robot has it."""
        objects = scene.objects
        return Scene(tuple(replace(o, pose=self.pose) if o.key == self.key else o for o in objects))

    def _rests(self, pose: Pose, scene: Scene) -> bool:
        return self._bulk.rests(pose, Scene(tuple(o for o in scene.objects if o.key != self.key)))
