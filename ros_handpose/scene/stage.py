"""The scene stage: known objects and depth clouds in, one snapshot out."""

from collections.abc import Iterable

from ros_handpose.arrays import Array
from ros_handpose.scene.cloud import Cloud
from ros_handpose.scene.objects import KnownObjects, ObjectChange
from ros_handpose.scene.settings import SceneSettings
from ros_handpose.scene.snapshot import Placements, Scene
from ros_handpose.tracking.samples import Side, Status


class SceneStage:
    def __init__(self, settings: SceneSettings) -> None:
        self._known = KnownObjects()
        self._clouds = 0
        self.scene = Scene()

    def update_objects(self, stamp: int, changes: Iterable[ObjectChange]) -> None:
        try:
            self._known.drop_expired(stamp)
            for change in changes:
                self._known.apply(stamp, change)
        finally:
            self.scene = Scene(self._known.objects)

    def update_cloud(self, cloud: Cloud) -> None:
        self._clouds += 1

    def observe_hand(
        self, side: Side, stamp: int, keypoints: Array, placements: Placements
    ) -> None:
        """Where a hand is, and where the hands have put things."""

    def status(self) -> Status:
        return {"objects": len(self.scene.objects), "clouds": self._clouds}
