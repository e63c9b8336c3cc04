"""A robot hand's spheres in the world, and how near they come to the scene."""

from typing import NamedTuple

from ros_handpose.arrays import Array, kernel, leaf_kernel
from ros_handpose.geometry.vectors import Vector, norm, sub, unit, vector
from ros_handpose.hand.tree import Points, Tree, forward, locate
from ros_handpose.kept import Kept
from ros_handpose.scene.field import FAR, Field, distance_to


class Body(NamedTuple):
    """What kernels need of a `RobotHand`."""

    tree: Tree
    spheres: Points
    on_thumb: Array  # (links,) bool
    radian: Array  # (M,)


@kernel
def sphere_centres(kept: Kept[Body], motors: Array, position: Array, rotation: Array) -> Array:
    body = kept.value
    return locate(forward(body.tree, motors, position, rotation), body.spheres)


@leaf_kernel
def least_gap(
    field: Field, counted: Array, centres: Array, radii: Array, near: float
) -> tuple[float, Vector]:
    """From the spheres to the counted rows, and the way out there. Exact only below `near`."""
    least, outward, size = FAR, (0.0, 0.0, 1.0), 0.0
    for s in range(len(radii)):
        size = max(size, norm(sub(vector(centres[s]), vector(centres[0]))) + radii[s])
    for row in range(len(counted)):
        for s in range(len(radii) if counted[row] else 0):
            distance, gradient = distance_to(field, row, vector(centres[s]))
            if distance - radii[s] < least:
                least, outward = distance - radii[s], unit(gradient)
            if s == 0 and distance > size + near:
                break
    return least, outward
