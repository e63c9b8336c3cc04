"""The scene at one moment, as the other stages see it."""

from collections.abc import Mapping
from dataclasses import dataclass

from ros_handpose.geometry.pose import Pose
from ros_handpose.scene.shapes import Shape
from ros_handpose.tracking.samples import TrackedPose

ObjectKey = tuple[str, int]  # a marker's namespace and id
Colour = tuple[float, float, float, float]

STATIC_NAMESPACE = "static"
CLOUD_NAMESPACE = "cloud"
FOREVER = 2**63 - 1
GREY: Colour = (0.7, 0.7, 0.7, 1.0)


@dataclass(frozen=True, slots=True)
class SceneObject:
    key: ObjectKey
    shape: Shape
    pose: Pose  # where its source last put it
    revision: int = 0  # grows whenever its source puts it somewhere new
    tracked_until: int = 0  # until this stamp, its source dictates its motion even in a hand
    expires: int = FOREVER
    colour: Colour = GREY

    @property
    def static(self) -> bool:
        """Never picked up."""
        return self.key[0] == STATIC_NAMESPACE

    def moved(self, pose: Pose) -> "SceneObject":
        """As `dataclasses.replace`, which is several times slower."""
        rest = self.revision, self.tracked_until, self.expires, self.colour
        return SceneObject(self.key, self.shape, pose, *rest)


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a hand has moved an object. It stands until the object's source moves it again."""

    pose: Pose
    revision: int  # the object's, when the hand moved it
    held: bool  # then it stands whatever the source says, unless it follows the source
    follows_source: bool = False  # held, and moved by its own tracked pose
    carrier: str = ""  # the side of the hand whose wrist moves it
    in_wrist: Pose | None = None  # its pose in that wrist's frame


Placements = Mapping[ObjectKey, Placement]


@dataclass(frozen=True, slots=True)
class Scene:
    objects: tuple[SceneObject, ...] = ()

    def at(self, stamp: int) -> "Scene":
        """Without the objects that have expired."""
        alive = tuple(item for item in self.objects if stamp < item.expires)
        return self if len(alive) == len(self.objects) else Scene(alive)

    def placed(self, placements: Placements, wrist: TrackedPose | None = None) -> "Scene":
        """With the objects where the hands have put them, and what `wrist` carries moved along."""
        if not placements:
            return self
        return Scene(tuple(_placed(item, placements.get(item.key), wrist) for item in self.objects))

    def index(self, key: ObjectKey | None) -> int:
        """An object's place in `objects`, or -1."""
        return next((i for i, item in enumerate(self.objects) if item.key == key), -1)


def _placed(
    item: SceneObject, placement: Placement | None, wrist: TrackedPose | None
) -> SceneObject:
    if placement is None or placement.follows_source:
        return item
    if not placement.held and placement.revision != item.revision:
        return item
    if wrist and not wrist.fresh and wrist.tracker == placement.carrier and placement.in_wrist:
        return item.moved(wrist.pose @ placement.in_wrist)
    return item.moved(placement.pose)
