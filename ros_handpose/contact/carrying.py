"""Where the objects that the hands have taken are: held by one hand or both, or left behind."""

from dataclasses import dataclass

from ros_handpose.geometry.pose import Pose
from ros_handpose.scene.snapshot import ObjectKey, Placement, Scene, SceneObject
from ros_handpose.tracking.samples import Side


@dataclass
class _Hold:
    key: ObjectKey
    wrist: Pose
    in_wrist: Pose  # the object


class Carrying:
    def __init__(self) -> None:
        self.placements: dict[ObjectKey, Placement] = {}  # replaced, never changed: others keep it
        self._holds: dict[Side, _Hold] = {}

    def held(self, side: Side) -> ObjectKey | None:
        return self._holds[side].key if side in self._holds else None

    def carried(self, side: Side, wrist: Pose) -> Pose:
        """Where the wrists put the held object: midway, when two hands disagree."""
        own = self._holds[side]
        pose = wrist @ own.in_wrist
        for other in self._holds.values():
            if other is not own and other.key == own.key:
                pose = pose.toward(other.wrist @ other.in_wrist, 0.5)
        return pose

    def carry(self, side: Side, wrist: Pose, item: SceneObject, pose: Pose) -> None:
        """The held object went with the wrists to `pose`."""
        self._holds[side].wrist = wrist
        self._place(side, item, pose, follows_source=False)

    def take(
        self, side: Side, wrist: Pose, item: SceneObject, pose: Pose, follows_source: bool
    ) -> None:
        """The hand holds the object at `pose`, and the wrists carry it on from there."""
        self._holds[side] = _Hold(item.key, wrist, pose)
        self._regrip(item.key, pose)
        self._place(side, item, pose, follows_source)

    def release(self, side: Side) -> None:
        """The object stays where it is, or in the other hand."""
        hold = self._holds.pop(side, None)
        if hold is None or (last := self.placements.get(hold.key)) is None:
            return
        self._regrip(hold.key, last.pose)
        held = any(other.key == hold.key for other in self._holds.values())
        left = Placement(last.pose, last.revision, held, last.follows_source)
        self.placements = self.placements | {hold.key: left}

    def forget_missing(self, scene: Scene) -> None:
        """Deleting an object ends its grasp."""
        present = {key for key in self.placements if scene.index(key) >= 0}
        if len(present) < len(self.placements):
            self.placements = {key: at for key, at in self.placements.items() if key in present}
            self._holds = {side: hold for side, hold in self._holds.items() if hold.key in present}

    def _regrip(self, key: ObjectKey, pose: Pose) -> None:
        for hold in self._holds.values():
            if hold.key == key:
                hold.in_wrist = pose.relative_to(hold.wrist)

    def _place(self, side: Side, item: SceneObject, pose: Pose, follows_source: bool) -> None:
        in_wrist = self._holds[side].in_wrist
        placement = Placement(pose, item.revision, True, follows_source, side, in_wrist)
        self.placements = self.placements | {item.key: placement}
