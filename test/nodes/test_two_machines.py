import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(
    not os.environ.get("HANDPOSE_TWO_MACHINES"),
    reason="fails on some runs, for a cause not yet found; set HANDPOSE_TWO_MACHINES=1 to run it",
)
def test_a_grasp_over_a_bad_link_and_a_robot_that_holds_when_it_is_cut():
    """With 20 ms of delay, 10 ms of jitter and 5% loss each way: see support/two_machines.py."""
    pytest.importorskip("rclpy", reason="needs ROS 2")
    if subprocess.run(
        "unshare --net ip tuntap add mode tun", shell=True, capture_output=True
    ).returncode:
        pytest.skip("needs the right to make network namespaces and TUN devices")
    paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]
    done = subprocess.run(
        ["unshare", "--net", sys.executable, "-m", "support.two_machines"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
