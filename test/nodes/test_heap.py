import platform
import subprocess
import sys

import pytest

CLOUD_PAGES = 2400

# Like a subscription: each message is copied once, and is dropped when a burst has been read.
STREAM = f"""
import ctypes, resource, sys
from ros_handpose.nodes.heap import keep_freed_memory

ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)  # no huge pages, which would hide the faults

def faults_of_a_burst():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    burst = [b"x" * ({CLOUD_PAGES} * 4096) for _ in range(4)]
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

if sys.argv[1] == "True":
    keep_freed_memory()
print(sum([faults_of_a_burst() for _ in range(6)][2:]))
"""


def later_faults(kept):
    return int(subprocess.check_output([sys.executable, "-c", STREAM, str(kept)]))


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="tunes glibc's allocator")
def test_a_stream_of_clouds_reuses_its_memory():
    assert later_faults(kept=True) < later_faults(kept=False) / 20
