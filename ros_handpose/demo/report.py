"""What the nodes published while the recording played, and what became of the mug."""

import math
from collections import Counter

from ros_handpose.demo.table import MUG, MUG_START
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.messages import topics, types
from ros_handpose.messages.topics import Topic, absolute
from ros_handpose.tracking.samples import SIDES, Side

_HOLDERS = {topics.OBJECT_POSE[side]: side for side in SIDES}


class Report:
    def __init__(self) -> None:
        self.counts: Counter[Topic] = Counter()
        self.holders: list[Side] = []  # in the order in which they took it
        self.lift = self.turn = 0.0  # the greatest, in metres and radians
        self._objects = b""

    def see(self, topic: Topic, data: bytes) -> None:
        self.counts[topic] += 1
        if topic == topics.OBJECTS:
            self._objects = data
        elif side := _HOLDERS.get(topic):
            pose = Pose.from_quaternion(
                *types.pose_numbers(types.deserialize(data, topic.kind).pose)
            )
            self.lift = max(self.lift, pose.position[2] - MUG_START[2])
            self.turn = max(self.turn, pose.distance_to(IDENTITY)[1])
            self.holders += [side] if side not in self.holders else []

    def mug(self) -> Pose | None:
        """Where `handpose/objects` last had it."""
        markers = (
            types.deserialize(self._objects, topics.OBJECTS.kind).markers if self._objects else []
        )
        poses = (marker.pose for marker in markers if (marker.ns, marker.id) == MUG)
        return next((Pose.from_quaternion(*types.pose_numbers(pose)) for pose in poses), None)

    def text(self) -> str:
        rows = sorted((absolute(topic.name), count) for topic, count in self.counts.items())
        lines = ["Published:", *(f"  {name:36}{count:6} messages" for name, count in rows)]
        mug = self.mug()
        if mug is None or not self.holders:
            return "\n".join([*lines, "The mug was not picked up."])
        moved = mug.position - MUG_START
        return "\n".join(
            [
                *lines,
                f"The mug was held by the {' hand, then the '.join(self.holders)} hand.",
                f"It was lifted {100 * self.lift:.0f} cm, turned {math.degrees(self.turn):.0f}°,",
                f"and left {100 * math.hypot(*moved[:2]):.0f} cm from where it stood, "
                f"{1000 * moved[2]:.0f} mm above the table.",
            ]
        )
