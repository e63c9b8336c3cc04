import json
import os
import platform
import re
import subprocess
import sys

import pytest

from ros_handpose.nodes.scheduling import POSE_SLICE, SCENE_NICENESS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="asks Linux's scheduler")

LATER_THREAD = """
import json, os, pathlib, threading
from ros_handpose.nodes.scheduling import schedule_node

def report():
    details = pathlib.Path("/proc/thread-self/sched")
    text = details.read_text() if details.exists() else ""
    print(json.dumps([os.sched_getscheduler(0), os.nice(0), text]))

{before}
schedule_node({name!r})
threading.Thread(target=report).start()
"""


def later_thread(name, before=""):
    """The policy, niceness and scheduler's details of a thread that a node starts."""
    script = LATER_THREAD.format(name=name, before=before)
    return json.loads(subprocess.check_output([sys.executable, "-c", script]))


def slice_of(name):
    kernel = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
    found = re.search(r"se\.slice\s*:\s*(\d+)", later_thread(name)[2])
    if kernel < (6, 12) or not found:
        pytest.skip("this kernel sets no slices, or doesn't show them")
    return int(found[1])


def test_only_the_scene_gives_way():
    assert later_thread("scene")[1] == min(os.nice(0) + SCENE_NICENESS, 19)
    assert later_thread("composed")[1] == os.nice(0)


def test_only_the_pose_path_gets_short_slices():
    assert slice_of("composed") == POSE_SLICE < slice_of("viewer")


def test_what_the_user_chose_stays():
    assert later_thread("contact", "os.nice(3)")[1] == min(os.nice(0) + 3, 19)
    batch = "os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))"
    assert later_thread("contact", batch)[0] == os.SCHED_BATCH
