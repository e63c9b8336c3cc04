"""rclpy's own deserialization, which the benchmark takes as its yardstick for clouds."""

from typing import Any

from rclpy.serialization import deserialize_message

from ros_handpose.nodes.qos import ros_type


def deserialize(data: bytes, kind: str) -> Any:
    return deserialize_message(data, ros_type(kind))
