"""Gauss-Newton over a hand's motors, a row at a time, within their limits."""

from typing import NamedTuple

import numpy as np

from ros_handpose.arrays import Array, leaf_kernel
from ros_handpose.geometry.cholesky import factor_in_place, solve_factored
from ros_handpose.geometry.vectors import Vector, cross, dot, rotate, sub, vector
from ros_handpose.hand.tree import Links, Tree

_MOST_ENTRIES = 64  # two fingers' joints, and more


class Equations(NamedTuple):
    """JᵀWJ and JᵀWe, and the one sparse row of J that is being put together."""

    hessian: Array  # (M, M), the lower triangle
    gradient: Array  # (M,)
    motors: Array  # of the row's entries; one may come twice
    slopes: Array


def new_equations(count: int) -> Equations:
    entries = np.zeros(_MOST_ENTRIES, np.int64), np.zeros(_MOST_ENTRIES)
    return Equations(np.zeros((count, count)), np.zeros(count), *entries)


@leaf_kernel
def clear(equations: Equations) -> None:
    for m in range(len(equations.gradient)):
        equations.gradient[m] = 0.0
        for n in range(m + 1):
            equations.hessian[m, n] = 0.0


@leaf_kernel
def extend_row(
    equations: Equations, used: int, tree: Tree, links: Links, link: int, at: Vector, way: Vector
) -> int:
    """Append way · ∂at/∂motors for a point on `link`, and return the row's new length."""
    while link > 0:
        j = link - 1
        velocity = rotate(links.rotation[link], vector(tree.axis[j]))
        if not tree.prismatic[j]:
            velocity = cross(velocity, sub(at, vector(links.position[link])))
        equations.motors[used] = tree.motor[j]
        equations.slopes[used] = tree.multiplier[j] * dot(way, velocity)
        used += 1
        link = tree.parent[j]
    return used


@leaf_kernel
def add_row(equations: Equations, used: int, error: float, weight: float) -> None:
    """Add weight · (error + row · step)²."""
    for a in range(used):
        m, slope = equations.motors[a], weight * equations.slopes[a]
        equations.gradient[m] += slope * error
        for b in range(used):
            if equations.motors[b] <= m:
                equations.hessian[m, equations.motors[b]] += slope * equations.slopes[b]


@leaf_kernel
def descend(equations: Equations, tree: Tree, radian: Array, largest: float, motors: Array) -> None:
    """One step, of at most `largest` radians. A motor that presses on a limit is left out."""
    for m in range(len(motors)):
        limit = tree.lower[m] if equations.gradient[m] > 0 else tree.upper[m]
        if motors[m] == limit:
            equations.hessian[m, m] *= 1e6
    factor_in_place(equations.hessian)
    solve_factored(equations.hessian, equations.gradient)
    share = 1.0
    for m in range(len(motors)):
        share = min(share, largest * radian[m] / max(abs(equations.gradient[m]), 1e-12))
    for m in range(len(motors)):
        moved = motors[m] - share * equations.gradient[m]
        motors[m] = min(max(moved, tree.lower[m]), tree.upper[m])
