"""More people, labs and motions out of each capture."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ros_handpose.learning.intent.captures import Capture, refitted
from ros_handpose.learning.intent.episodes import Episode, Random, between

_LONGEST = 150  # ticks


def varied(capture: Capture, random: Random, strength: float) -> Episode:
    """A stretch of a capture, at another pace, by a hand of another build."""
    at = _timeline(len(capture.episode), random)
    episode = capture.episode.resampled(at)
    return _other_hand(episode, between(capture.keypoints, at), random, strength)


def _timeline(ticks: int, random: Random) -> np.ndarray:
    pace = np.exp(random.uniform(-0.45, 0.25))
    if ticks > _LONGEST:
        start = max(random.uniform(-0.2 * _LONGEST, ticks - 0.8 * _LONGEST), 0)
    else:
        start = random.uniform(0, 0.6 * (ticks - 1)) if random.random() < 0.15 else random.random()
    return np.arange(min(start, ticks - 1), ticks - 0.999, pace)[:_LONGEST]


def _other_hand(
    episode: Episode, keypoints: np.ndarray, random: Random, strength: float
) -> Episode:
    """Move, turn and resize the palm, and keep the fingertips where they were.

    The network can then no longer guess a grasp from the object alone: it has to look where the
    surface is.
    """
    strength *= random.uniform(0, 1.5)
    turn = Rotation.from_rotvec(random.normal(0, strength * 0.08, 3)).as_matrix()
    growth = np.exp(random.normal(0, strength * 0.06))
    pivot = np.array([0.11, 0.0, -0.03])
    shift = pivot - growth * turn @ pivot + random.normal(0, strength * 0.005, 3)
    moved = replace(
        episode,
        size=episode.size * growth,
        origin=episode.origin + episode.size * episode.axes @ shift,
        axes=episode.axes @ turn,
    )
    return refitted(moved, keypoints, 2)
