"""The pose path in one process. The scene stays out, since decoding a cloud holds the GIL."""

from ros_handpose.nodes import arm, contact, intent, robot
from ros_handpose.nodes.base import StageNode


def attach(node: StageNode) -> None:
    for stage in (arm, intent, contact, robot):
        stage.attach(node)
