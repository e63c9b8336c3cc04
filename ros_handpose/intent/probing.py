"""Distance queries in the model's frame: the hand's, mirrored to a right hand of usual size."""

from typing import NamedTuple

import numpy as np

from ros_handpose.arrays import Array, leaf_kernel
from ros_handpose.geometry.vectors import Vector, add, rotate, scale, sub, unit, unrotate, vector
from ros_handpose.scene.field import Field, nearest

MIRROR = {"right": np.array([1.0, 1.0, 1.0]), "left": np.array([1.0, -1.0, 1.0])}


class Frame(NamedTuple):
    """world = origin + size · axes · point"""

    origin: Array  # (3,)
    axes: Array  # (3, 3) with y flipped for a left hand
    size: float  # the hand's length over the usual one


@leaf_kernel
def to_world(frame: Frame, point: Vector) -> Vector:
    return add(vector(frame.origin), scale(rotate(frame.axes, point), frame.size))


@leaf_kernel
def from_world(frame: Frame, point: Vector) -> Vector:
    return scale(unrotate(frame.axes, sub(point, vector(frame.origin))), 1.0 / frame.size)


@leaf_kernel
def probe(field: Field, rows: Array, frame: Frame, point: Vector) -> tuple[float, Vector]:
    """Distance and outward normal of the nearest of some objects, all in the model's frame."""
    distance, gradient, _ = nearest(field, rows, to_world(frame, point))
    return distance / frame.size, unrotate(frame.axes, unit(gradient))


@leaf_kernel
def squashed(value: float, span: float) -> float:
    """value / span while that is small, and never beyond ±1."""
    return value / (span + abs(value))


@leaf_kernel
def write_vector(out: Array, at: int, v: Vector) -> int:
    """Write three inputs. Like every writer, return where the next one goes."""
    out[at], out[at + 1], out[at + 2] = v
    return at + 3


@leaf_kernel
def write_ray(out: Array, at: int, distance: float, normal: Vector, span: float) -> int:
    """Four inputs: nearness, 1 on a surface and 0 far away, and the normal scaled by it."""
    nearness = 1.0 - squashed(max(distance, -0.25 * span), span)
    out[at] = 2.0 * nearness
    return write_vector(out, at + 1, scale(normal, nearness))
