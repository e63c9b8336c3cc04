"""From the side of an object that a camera saw to a whole solid."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ros_handpose.arrays import Array, kernel, leaf_kernel
from ros_handpose.geometry.pose import Pose
from ros_handpose.geometry.vectors import dot, rotate, store, vector
from ros_handpose.scene.clouds.lattice import (
    NONE,
    Lattice,
    distance_grid,
    enter,
    lattice_around,
    node_at,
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
    solid = _between_top_and_bottom(lattice, surfels, height)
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


@kernel
def _add_images(surfels: Surfels, known: int, evidence: Evidence, maps: Maps, k: int) -> int:
    count = known
    for i in range(known):
        point = mapped(maps, k, vector(surfels.points[i]))
        normal = rotate(maps.matrix[k], vector(surfels.normals[i]))
        j = surfel_near(evidence.lattice, point)
        if j != NONE and dot(vector(surfels.normals[j]), normal) > 0.5:
            continue
        if point[2] > 0 and clearance(evidence.sight, point) < CLEAR:
            store(surfels.points[count], point)
            store(surfels.normals[count], normal)
            count += 1
    return count


def _between_top_and_bottom(lattice: Lattice, surfels: Surfels, height: float) -> Array:
    """The nodes under the highest surfel of their column, down to an underside or the ground."""
    top = np.full(lattice.surfel.shape[:2], -1.0)
    bottom = np.full(top.shape, 1.0)
    _column_ends(lattice, surfels, height, top, bottom)
    top, bottom = ndimage.grey_closing(top, 3), ndimage.grey_opening(bottom, 3)
    levels = lattice.corner[2] + lattice.cell * np.arange(lattice.surfel.shape[2])
    return (bottom[..., None] < levels) & (levels < top[..., None])


@leaf_kernel
def _column_ends(
    lattice: Lattice, surfels: Surfels, height: float, top: Array, bottom: Array
) -> None:
    for i in range(len(surfels.points)):
        # A wall's column is the one just inside it.
        point, normal = surfels.points[i], surfels.normals[i]
        x = round((point[0] - lattice.corner[0]) / lattice.cell - 0.5 * normal[0])
        y = round((point[1] - lattice.corner[1]) / lattice.cell - 0.5 * normal[1])
        if 2 < x < top.shape[0] - 3 and 2 < y < top.shape[1] - 3:
            top[x, y] = max(top[x, y], point[2])
            bottom[x, y] = min(
                bottom[x, y], point[2] if normal[2] < 0.2 else 0.0 if point[2] < 0 else point[2]
            )
    for x in range(top.shape[0]):
        for y in range(top.shape[1]):
            if top[x, y] - bottom[x, y] < 2 * lattice.cell and top[x, y] > 0:
                i = surfel_near(
                    lattice, (node_at(lattice, x, y, 0)[0], node_at(lattice, x, y, 0)[1], top[x, y])
                )
                if i == NONE or surfels.normals[i, 2] > -0.3:
                    bottom[x, y] = 0.0
                else:
                    top[x, y] = height


@leaf_kernel
def _carve(solid: Array, evidence: Evidence, maps: Maps) -> None:
    """Take away the space that the camera saw through, and its images."""
    for x in range(solid.shape[0]):
        for y in range(solid.shape[1]):
            for z in range(solid.shape[2]):
                if not solid[x, y, z]:
                    continue
                node = node_at(evidence.lattice, x, y, z)
                clear = clearance(evidence.sight, node)
                for k in range(len(maps.shift)):
                    clear = max(clear, clearance(evidence.sight, mapped(maps, k, node)) - CLEAR)
                solid[x, y, z] = clear < CLEAR
