import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.two_machines import LONGEST_RUN, LONGEST_START

# Whatever is in a process namespace ends with its first process, so nothing can outlive the test.
ALONE = "unshare --net --pid --mount-proc --kill-child"


def test_a_grasp_over_a_bad_link_and_a_robot_that_holds_when_it_is_cut():
    """With 20 ms of delay, 10 ms of jitter and 5% loss each way: see support/two_machines.py."""
    pytest.importorskip("rclpy", reason="needs ROS 2")
    trial = subprocess.run(f"{ALONE} ip tuntap add mode tun", shell=True, capture_output=True)
    if trial.returncode:
        pytest.skip("needs the right to make namespaces and TUN devices")
    paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]
    done = subprocess.run(
        [*ALONE.split(), sys.executable, "-m", "support.two_machines"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        capture_output=True,
        text=True,
        timeout=LONGEST_START + LONGEST_RUN,
    )
    assert done.returncode == 0, done.stderr
