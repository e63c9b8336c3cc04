"""The known objects: added, moved and deleted by their source."""

from dataclasses import dataclass

import numpy as np

from ros_handpose.errors import InputError
from ros_handpose.geometry.pose import Pose
from ros_handpose.scene.shapes import Shape
from ros_handpose.scene.snapshot import FOREVER, GREY, Colour, ObjectKey, SceneObject
from ros_handpose.tracking.samples import SECOND

TRACKED_FOR = SECOND // 4
MOST_OBJECTS = 10_000


@dataclass(frozen=True, slots=True)
class AddObject:
    """Adds an object, or moves the one with this key."""

    key: ObjectKey
    shape: Shape
    pose: Pose  # in the world
    lifetime: int = 0  # nanoseconds; 0 is forever
    colour: Colour = GREY


@dataclass(frozen=True, slots=True)
class DeleteObjects:
    key: ObjectKey | None = None  # None deletes them all


ObjectChange = AddObject | DeleteObjects


class KnownObjects:
    """An object counts as tracked while a source that has ever moved it keeps sending it.

    A source that only repeats one pose is describing the scene: a hand can carry that object
    off, and the repeats don't put it back.
    """

    def __init__(self) -> None:
        self._objects: dict[ObjectKey, SceneObject] = {}
        self._revision = 0

    @property
    def objects(self) -> tuple[SceneObject, ...]:
        return tuple(self._objects.values())

    def apply(self, stamp: int, change: ObjectChange) -> None:
        if isinstance(change, AddObject):
            self._add(stamp, change)
        elif change.key is None:
            self._objects.clear()
        else:
            self._objects.pop(change.key, None)

    def drop_expired(self, stamp: int) -> None:
        self._objects = {key: item for key, item in self._objects.items() if stamp < item.expires}

    def _add(self, stamp: int, change: AddObject) -> None:
        known = self._objects.get(change.key)
        if known is None and len(self._objects) >= MOST_OBJECTS:
            raise InputError(f"the scene already has {MOST_OBJECTS} objects")
        if known is not None and _same(known.pose, change.pose):
            revision, tracked = known.revision, known.tracked_until > 0
        else:
            self._revision += 1
            revision, tracked = self._revision, known is not None
        self._objects[change.key] = SceneObject(
            change.key,
            change.shape,
            change.pose,
            revision,
            tracked_until=stamp + TRACKED_FOR if tracked else 0,
            expires=min(stamp + change.lifetime, FOREVER) if change.lifetime > 0 else FOREVER,
            colour=change.colour,
        )


def _same(a: Pose, b: Pose) -> bool:
    return np.array_equal(a.position, b.position) and np.array_equal(a.rotation, b.rotation)
