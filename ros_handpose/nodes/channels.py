"""What the nodes pass among themselves. None of it is covered by the compatibility promise."""

from typing import Any, NamedTuple

from ros_handpose.arm.result import BodyFrames
from ros_handpose.contact.result import HandState
from ros_handpose.geometry.pose import Pose
from ros_handpose.intent.result import Intent
from ros_handpose.messages import codec
from ros_handpose.messages.scene_updates import SceneUpdate
from ros_handpose.messages.topics import Topic
from ros_handpose.tracking.devices import TRACKERS
from ros_handpose.tracking.samples import SIDES, Tracker

SAMPLED = 0.008  # seconds: often enough for a display or a camera


class Channel(NamedTuple):
    name: str
    kind: Any  # a type hint, from which the codec is made
    latched: bool = False
    spacing: float = 0.0  # values that come sooner than this are not sent to other processes
    depth: int = 1  # of the queues; at 1 the newest value wins

    @property
    def topic(self) -> Topic:
        return Topic(f"handpose/_internal/{self.name}", codec.KIND, self.latched)


INTENT = {side: Channel(f"{side}/intent", Intent) for side in SIDES}
HAND = {side: Channel(f"{side}/hand", HandState) for side in SIDES}
HAND_SAMPLED = {side: Channel(f"{side}/hand_sampled", HandState, spacing=SAMPLED) for side in SIDES}
BODY = {tracker: Channel(f"{tracker}/body", BodyFrames, spacing=SAMPLED) for tracker in TRACKERS}
MOUNTS = Channel("mounts", dict[Tracker, Pose], latched=True)
SCENE = Channel("scene", SceneUpdate, depth=8)
SCENE_REQUEST = Channel("scene_request", bool)
