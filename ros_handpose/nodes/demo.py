"""Plays the demo's recording into the running nodes, and listens to what they publish."""

import os
import time
from collections.abc import Callable, Mapping
from functools import partial

from ros_handpose.demo.recording import DURATION, RATE, messages_at
from ros_handpose.demo.report import Report
from ros_handpose.demo.table import table_bytes
from ros_handpose.errors import HandposeError
from ros_handpose.messages import topics
from ros_handpose.nodes.port import Port
from ros_handpose.nodes.process import ros_node
from ros_handpose.tracking.samples import SIDES

_PATIENCE = 120.0  # seconds for the nodes to find each other
_LONGEST_STEP = 2.5 / RATE  # on a busy machine the recording slows down, and skips nothing
_DEPTH = 200


def play_demo(
    frame: str, environment: Mapping[str, str], forever: bool, ended: Callable[[], list[str]]
) -> Report:
    """`environment` is the nodes' own, and `ended` names those that have stopped."""
    os.environ.update(environment)
    with ros_node("handpose_demo") as ros:
        player = _Player(Port(ros), frame, ended)
        try:
            player.wait_for_answers()
            player.play()
            while forever:
                player.play()
        finally:
            player.close()
    return player.report


class _Player:
    def __init__(self, port: Port, frame: str, ended: Callable[[], list[str]]) -> None:
        self.report = Report()
        self._port, self._frame, self._ended = port, frame, ended
        port.advertise(topics.SCENE_OBJECTS, *topics.OBJECT_GOAL.values())
        for topic in topics.OUTPUTS:
            port.subscribe_exactly(topic, partial(self.report.see, topic), _DEPTH)

    def wait_for_answers(self) -> None:
        deadline, counts = time.monotonic() + _PATIENCE, self.report.counts
        self._set_table()
        needed = [topics.TF, *(topics.KEYPOINTS[side] for side in SIDES)]
        while not (all(counts[topic] for topic in needed) and self.report.mug()):
            if time.monotonic() > deadline:
                raise HandposeError("the nodes don't answer: is DDS allowed on loopback?")
            self._step(0.0, pause=0.1)

    def play(self) -> None:
        self._set_table()
        played = 0.0
        while played < DURATION:
            played += min(self._step(played, 1 / RATE), _LONGEST_STEP)

    def close(self) -> None:
        self._port.loop.close()

    def _set_table(self) -> None:
        self._port.publish(topics.SCENE_OBJECTS, table_bytes(self._port.now(), self._frame))

    def _step(self, played: float, pause: float) -> float:
        """Publish one moment, and listen for a while. Returns the seconds that it took."""
        if stopped := self._ended():
            raise HandposeError(f"the {stopped[0]} node has stopped")
        start = time.monotonic()
        self._port.publish_all(messages_at(played, self._port.now(), self._frame))
        self._port.loop.run_once(0)
        time.sleep(max(start + pause - time.monotonic(), 0))
        return time.monotonic() - start
