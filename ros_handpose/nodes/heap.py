"""Keeps freed memory in the process, so that a stream of large messages can reuse it.

By default glibc may hand each cloud's buffers back to the kernel, and the next cloud then spends
longer on page faults than on its points.
"""

import ctypes

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from <malloc.h>
_LARGEST_REUSED = 32 << 20  # bytes; glibc allows no more
_MOST_KEPT = 128 << 20


def keep_freed_memory() -> None:
    """Does nothing where the C library has no `mallopt`."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_MMAP_THRESHOLD, _LARGEST_REUSED)
        mallopt(_TRIM_THRESHOLD, _MOST_KEPT)
