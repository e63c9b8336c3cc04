"""Writes the live topics to a bag."""

import time
from collections.abc import Iterable
from functools import partial

from ros_handpose.bags.writer import BagWriter
from ros_handpose.messages.topics import CLOUD, Topic
from ros_handpose.nodes.port import Port

DEPTH = 1000
CLOUD_DEPTH = 10


def record(port: Port, writer: BagWriter, wanted: Iterable[Topic], seconds: float | None) -> None:
    """Until the time is up or the port is finished. Each message is stored with its arrival."""

    def write(topic: Topic, data: bytes) -> None:
        writer.write(topic, port.now(), data)

    for topic in dict.fromkeys(wanted):
        large = topic.kind == CLOUD and not topic.name.startswith("handpose/")
        if large or topic.latched:
            port.subscribe_bytes(topic, partial(write, topic), "auto", CLOUD_DEPTH if large else 0)
        else:
            port.subscribe_bytes(topic, partial(write, topic), "best_effort", DEPTH)
    port.log.info("recording")
    end = time.monotonic() + (seconds or float("inf"))
    while port.loop.running and time.monotonic() < end:
        port.loop.run_once()
