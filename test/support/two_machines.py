"""Run under `unshare --net`: the tracker is here, and the nodes are in a second namespace.

The only way between them is a pair of TUN devices, whose packets this process delays and drops.
"""

import fcntl
import heapq
import os
import random
import select
import struct
import subprocess
import threading
import time
from contextlib import ExitStack
from itertools import takewhile

import numpy as np
from support.live import Grasper, command, local_probe

from ros_handpose.messages import topics

TUNSETIFF, TUN_WITHOUT_HEADER = 0x400454CA, 0x1001
DELAY, JITTER, LOSS = 0.02, 0.01, 0.05
SUBNET = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_LOCALHOST_ONLY": "0"}


class Link(threading.Thread):
    def __init__(self):
        super().__init__(daemon=True)
        self.cut, self.carried = False, 0
        self._ends = [os.open("/dev/net/tun", os.O_RDWR) for _ in range(2)]
        for end, name in zip(self._ends, (b"near", b"far"), strict=True):
            fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH22x", name, TUN_WITHOUT_HEADER))

    def run(self):
        chance, on_the_way = random.Random(0), []
        while True:
            for end in select.select(self._ends, [], [], 0.002)[0]:
                packet = os.read(end, 2**16)
                if not self.cut and chance.random() > LOSS:
                    due = time.monotonic() + DELAY + chance.uniform(-JITTER, JITTER)
                    heapq.heappush(on_the_way, (due, sum(self._ends) - end, packet))
            while on_the_way and on_the_way[0][0] < time.monotonic():
                os.write(*heapq.heappop(on_the_way)[1:])
                self.carried += 1


def connect(stack):
    """Returns the link, and the words that run a command on the other machine."""
    script = "echo && exec cat"  # ends when this process does
    other = stack.enter_context(
        subprocess.Popen(["unshare", "--net", "sh", "-c", script], stdin=-1, stdout=-1)
    )
    other.stdout.readline()
    there, link = ["nsenter", f"--net=/proc/{other.pid}/ns/net"], Link()
    subprocess.run(["ip", "link", "set", "far", "netns", str(other.pid)], check=True)
    for prefix, name, number in ([], "near", 1), (there, "far", 2):
        for words in (
            "link set lo up",
            f"address add 192.0.2.{number}/24 dev {name}",
            f"link set {name} up",
            f"route add 224.0.0.0/4 dev {name}",
        ):
            subprocess.run([*prefix, "ip", *words.split()], check=True)
    link.start()
    return link, there


def main():
    with ExitStack() as stack:
        link, there = connect(stack)
        probe = stack.enter_context(local_probe(SUBNET))
        values = [f"--set={name}={value}" for name, value in Grasper.SETTINGS.items()]
        nodes = [
            stack.enter_context(command("node", name, *values, prefix=there))
            for name in ("composed", "scene")
        ]
        for node in nodes:
            said = [*takewhile(lambda line: not line.endswith(": ready\n"), node.stderr)]
            assert not any("Traceback" in line for line in said), "".join(said)
        grasper, answers = Grasper(probe), probe.listen(topics.JOINT_STATES["right"])
        grasper.grasp()
        grasper.engage()
        before = grasper.commands[-1].position

        link.cut = True
        probe.wait(0.5, grasper.move)
        count = len(answers)
        probe.wait(2.0, grasper.move)
        assert len(answers) == count, "something went around the link"
        link.cut = False

        assert np.abs(grasper.assert_holds(grasper.move) - before).max() < 0.3
        grasper.grasp()
        grasper.engage()
        assert np.isfinite([answer.position for answer in answers]).all()
        assert link.carried > len(answers)


if __name__ == "__main__":
    main()
