"""From the side of an object that a camera saw to a whole solid."""

import math
from dataclasses import dataclass

import numpy as np

from ros_handpose.arrays import Array, kernel, leaf_kernel
from ros_handpose.geometry.pose import Pose
from ros_handpose.geometry.vectors import Vector, add, dot, rotate, scale, store, vector
from ros_handpose.scene.clouds.lattice import (
    NONE,
    Lattice,
    distance_grid,
    enter,
    lattice_around,
    node_at,
    over_surfel,
    surfel_near,
)
from ros_handpose.scene.clouds.planes import Plane, outlined
from ros_handpose.scene.clouds.sight import Sight, clearance, clearances
from ros_handpose.scene.clouds.surfels import Surfels
from ros_handpose.scene.clouds.symmetry import CLEAR, Evidence, Maps, find_symmetries, mapped
from ros_handpose.scene.clouds.voxels import some
from ros_handpose.scene.shapes import GRID, Shape

RESTING_GAP = 0.02
MOST_DRAWN = 3000
SPARE = 0.12  # room for the unseen far side, as a share of what was seen


@dataclass(frozen=True, slots=True)
class Solid:
    shape: Shape
    pose: Pose
    resting: bool  # on a plane, which told how far down it goes


def completed(seen: Surfels, sight: Sight, planes: list[Plane]) -> Solid:
    """The seen surface, its images under the symmetries it allows, and what they enclose."""
    support = _support(seen.points, sight, planes)
    ground = support.pose if support else _unseen_ground(seen.points, sight)
    frame = outlined(ground, ground.unapply(some(seen.points, 600))).pose
    seen = Surfels(frame.unapply(seen.points), seen.normals @ frame.rotation)
    low, high = _bounds(seen.points)
    height = float(np.quantile(seen.points[:, 2], 0.99))
    spare = SPARE * (high - low)[:2].min() * np.array([1.0, 1.0, 0.0])
    lattice = lattice_around(np.minimum(low - spare, (np.inf, np.inf, 0.0)), high + spare)
    enter(lattice, seen.points, 0)
    evidence = Evidence(seen, lattice, sight.within(frame))
    symmetries = find_symmetries(evidence, height)
    surfels = _with_images(evidence, symmetries)
    solid = _enclosed(lattice, surfels)
    _carve(solid, evidence, symmetries)
    return _solid(lattice, surfels, solid, frame, support is not None)


def sheet(seen: Surfels) -> Solid:
    """Only what was seen, with a little thickness: for walls and furniture."""
    level = Pose(seen.points.mean(0), np.eye(3))
    frame = outlined(level, level.unapply(some(seen.points, 600))).pose
    seen = Surfels(frame.unapply(seen.points), seen.normals @ frame.rotation)
    lattice = lattice_around(*_bounds(seen.points))
    enter(lattice, seen.points, 0)
    return _solid(lattice, seen, np.zeros(lattice.surfel.shape, bool), frame, False)


def _solid(lattice: Lattice, surfels: Surfels, inside: Array, frame: Pose, resting: bool) -> Solid:
    """With its origin in its middle, where the contact stage expects an object's weight."""
    grid = distance_grid(lattice, surfels, inside)
    middle = lattice.corner + lattice.cell * (np.array(inside.shape) - 1) / 2
    grid.corner[:] -= middle
    drawn = (some(surfels.points, MOST_DRAWN) - middle).astype(np.float32)
    shape = Shape(GRID, np.ones(3), grid, points=drawn)
    return Solid(shape, frame @ Pose(middle, np.eye(3)), resting)


def _bounds(points: Array) -> tuple[Array, Array]:
    columns = np.ascontiguousarray(points.T)
    return columns.min(1), columns.max(1)


def _support(points: Array, sight: Sight, planes: list[Plane]) -> Plane | None:
    """The highest plane under the object, unless the camera saw through the gap between them."""
    middle = points.mean(0)
    below = [plane for plane in planes if plane.covers(middle) and plane.heights(middle) > 0]
    if not below:
        return None
    plane = min(below, key=lambda plane: float(plane.heights(middle)))
    heights = plane.heights(points)
    if heights.min() < RESTING_GAP:
        return plane
    feet = points - 0.8 * heights[:, None] * plane.pose.rotation[:, 2]
    return plane if np.mean(clearances(sight, feet) > CLEAR) < 0.5 else None


def _unseen_ground(points: Array, sight: Sight) -> Pose:
    """A level as far below the object's outline as its top is above, and never a thin slice."""
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    across = np.c_[np.cos(turns), np.sin(turns)] @ sight.axes[:2] @ points.T
    outline, top = points[across.argmax(1), 2].mean(), points[:, 2].max()
    bottom = min(points[:, 2].min(), 2 * outline - top, top - np.ptp(across, axis=1).min() / 3)
    return Pose(np.append(points[0, :2], bottom), np.eye(3))


def _with_images(evidence: Evidence, symmetries: Maps) -> Surfels:
    """Each symmetry in turn copies all that is known so far into the places still unknown."""
    surfels = evidence.seen
    for k in range(len(symmetries.shift)):
        known = len(surfels.points)
        surfels = Surfels(*(np.concatenate([part, part]) for part in surfels))
        count = _add_images(surfels, known, evidence, symmetries, k)
        surfels = Surfels(surfels.points[:count], surfels.normals[:count])
        enter(evidence.lattice, surfels.points, known)
    return surfels


@leaf_kernel
def _add_images(surfels: Surfels, known: int, evidence: Evidence, maps: Maps, k: int) -> int:
    count = known
    for i in range(known):
        point = mapped(maps, k, vector(surfels.points[i]))
        normal = rotate(maps.matrix[k], vector(surfels.normals[i]))
        if _is_covered(evidence.lattice, surfels, point, normal):
            continue
        if point[2] > 0 and not _is_empty(evidence.sight, maps, point):
            store(surfels.points[count], point)
            store(surfels.normals[count], normal)
            count += 1
    return count


@leaf_kernel
def _is_covered(lattice: Lattice, surfels: Surfels, point: Vector, normal: Vector) -> bool:
    """Whether a surface that faces the same way is here already, or just before or behind."""
    for cells in (0.0, 2.5, -2.5):
        j = surfel_near(lattice, add(point, scale(normal, cells * lattice.cell)))
        if j != NONE and dot(vector(surfels.normals[j]), normal) > 0.5:
            return True
    return False


@leaf_kernel
def _is_empty(sight: Sight, maps: Maps, point: Vector) -> bool:
    """Whether the camera saw through a point, or well through one of its images."""
    if clearance(sight, point) > CLEAR:
        return True
    refuted = 0
    for k in range(len(maps.shift)):
        refuted += clearance(sight, mapped(maps, k, point)) > 2 * CLEAR
    return refuted > 0 and refuted >= len(maps.shift) / 3


def _enclosed(lattice: Lattice, surfels: Surfels) -> Array:
    """The nodes under a top and over no other, and those that most directions show walled in."""
    sides = np.zeros(lattice.surfel.shape, np.int8)
    _mark_sides(lattice, surfels, sides)
    ground = math.ceil(-lattice.corner[2] / lattice.cell)
    behind, before = np.zeros_like(sides), np.zeros_like(sides)
    for axis in range(3):
        lines = sides.reshape(math.prod(sides.shape[:axis]), sides.shape[axis], -1)
        from_below, from_above = (_last_side(lines, step).reshape(sides.shape) for step in (1, -1))
        for side in (from_below, from_above):
            behind += side < 0
            before += side > 0
    solid = (from_above < 0) & (from_below <= 0) & (before <= behind) | (behind >= 3 + before)
    solid[..., :ground] = False
    return solid


@leaf_kernel
def _mark_sides(lattice: Lattice, surfels: Surfels, sides: Array) -> None:
    """1 just in front of a surfel, and -1 just behind, unless it lines a vessel with thin walls."""
    for x in range(sides.shape[0]):
        for y in range(sides.shape[1]):
            for z in range(sides.shape[2]):
                i = lattice.surfel[x, y, z]
                if i == NONE:
                    continue
                height, aside = over_surfel(lattice, surfels, x, y, z)
                if aside < 1.0 and (height > 0 or not _faces_axis(surfels, i)):
                    sides[x, y, z] = 1 if height > 0 else -1


@leaf_kernel
def _faces_axis(surfels: Surfels, i: int) -> bool:
    (x, y, _), normal = vector(surfels.points[i]), vector(surfels.normals[i])
    return x * normal[0] + y * normal[1] < -0.35 * math.hypot(x, y)


@kernel
def _last_side(sides: Array, step: int) -> Array:
    """The last mark that was passed, going along the middle axis."""
    last, count = sides.copy(), sides.shape[1]
    for a in range(sides.shape[0]):
        for b in range(1, count) if step > 0 else range(count - 2, -1, -1):
            for c in range(sides.shape[2]):
                if last[a, b, c] == 0:
                    last[a, b, c] = last[a, b - step, c]
    return last


@leaf_kernel
def _carve(solid: Array, evidence: Evidence, maps: Maps) -> None:
    for x in range(solid.shape[0]):
        for y in range(solid.shape[1]):
            for z in range(solid.shape[2]):
                if solid[x, y, z]:
                    node = node_at(evidence.lattice, x, y, z)
                    solid[x, y, z] = not _is_empty(evidence.sight, maps, node)
