"""Motion as people make it: minimum-jerk moves along arcs, and never quite still."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ros_handpose.geometry.pose import Pose


class Move(NamedTuple):
    start: float
    end: float
    to: Pose
    bow: ArrayLike = (0.0, 0.0, 0.0)  # how far the middle of the path lies off the straight line


def eased(time: float, start: float, end: float) -> float:
    """From 0 to 1 with the least jerk: 10s³ − 15s⁴ + 6s⁵ (Flash and Hogan, 1985)."""
    s = min(max((time - start) / (end - start), 0.0), 1.0)
    return s**3 * (10 - 15 * s + 6 * s * s)


def pose_at(time: float, first: Pose, moves: Sequence[Move]) -> Pose:
    pose = first
    for move in moves:
        share = eased(time, move.start, move.end)
        between = pose.toward(move.to, share)
        pose = Pose(
            between.position + 4 * share * (1 - share) * np.asarray(move.bow), between.rotation
        )
    return pose


def swaying(pose: Pose, time: float, size: float) -> Pose:
    sway = np.sin(np.array([1.7, 1.1, 2.3]) * time + (0.0, 2.0, 4.0))
    return Pose(pose.position + size * sway, pose.rotation)
