"""Real nodes over real DDS, kept on loopback and in a domain of their own."""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from unittest import mock

import pytest

from ros_handpose.messages import topics, types
from ros_handpose.nodes.graph import local_environment, running_graph

PATIENCE = 60.0


class Probe:
    """The test's own node. It hears messages only while it waits."""

    def __init__(self, port):
        self.port = port
        self.graph = self.log = None
        self._diagnostics = self.listen(topics.DIAGNOSTICS)

    def listen(self, topic):
        """A list that fills with the topic's messages."""
        heard = []
        self.port.subscribe(topic, heard.append, "" if topic.latched else "reliable", 1000)
        return heard

    def send(self, topic, msg):
        self.port.publish(topic, msg if isinstance(msg, bytes) else types.serialize(msg))

    def until(self, condition, meanwhile=lambda: None, patience=PATIENCE):
        """`meanwhile` is called about 50 times a second."""
        end, due = time.monotonic() + patience, 0.0
        while not (result := condition()):
            assert time.monotonic() < end, f"waited in vain; the nodes said: {self.said()}"
            if time.monotonic() >= due:
                due = time.monotonic() + 0.02
                meanwhile()
            self.port.loop.run_once(0.02)
        return result

    def wait(self, seconds, meanwhile=lambda: None):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, meanwhile)

    def settle(self, names):
        """Until each node has reported twice, which leaves discovery a second or more."""
        self._diagnostics.clear()

        def reports():
            heard = Counter(s.name.split("/")[-1] for m in self._diagnostics for s in m.status)
            return all(heard[f"handpose_{name} input"] >= 2 for name in names)

        self.until(reports)

    def rows(self, name):
        """The newest rows in /diagnostics of the status whose name ends so."""
        statuses = [s for msg in self._diagnostics for s in msg.status if s.name.endswith(name)]
        return {row.key: row.value for row in statuses[-1].values} if statuses else {}

    def said(self):
        return os.pread(self.log.fileno(), 2**20, 0).decode() if self.log else ""


@contextmanager
def local_probe():
    """Processes that start meanwhile inherit its domain. Skips where there is no ROS 2."""
    pytest.importorskip("rclpy", reason="needs ROS 2: source it, or run `make install`")
    from ros_handpose.nodes.port import Port
    from ros_handpose.nodes.process import ros_node

    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("a+b") as log:
        environment = local_environment() | {"ROS_HOME": home}
        with mock.patch.dict(os.environ, environment), ros_node("probe") as ros:
            probe = Probe(Port(ros))
            probe.log = log
            try:
                yield probe
            finally:
                probe.port.loop.close()


@contextmanager
def live_nodes(names, values=None, ros_arguments=()):
    """A probe, with these nodes running as its `graph`. None may end with a traceback."""
    with local_probe() as probe:
        with running_graph(names, values or {}, None, ros_arguments, probe.log) as probe.graph:
            yield probe
        assert "Traceback" not in probe.said(), probe.said()


@contextmanager
def command(*words, prefix=()):
    """`handpose` in a process, which is killed if the test leaves it running."""
    words = [*prefix, sys.executable, "-m", "ros_handpose", *map(str, words)]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as child:
        try:
            yield child
        finally:
            child.kill()
