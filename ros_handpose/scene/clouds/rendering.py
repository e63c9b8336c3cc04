"""A simulated depth camera, for the benchmark, for evaluation and for compiling ahead of input."""

import math

import numpy as np

from ros_handpose.arrays import Array, kernel
from ros_handpose.geometry.pose import Pose
from ros_handpose.geometry.vectors import add, scale, vector
from ros_handpose.scene.cloud import Cloud
from ros_handpose.scene.field import Field, nearest, pack
from ros_handpose.scene.snapshot import Scene

FIELD_OF_VIEW = math.radians(58)  # across
RANGE = 4.0


def looking_at(camera: Array, place: Array) -> Pose:
    """An optical frame: x right, y down, z ahead."""
    ahead = (place - camera) / np.linalg.norm(place - camera)
    turn = math.atan2(ahead[1], ahead[0])
    right = np.array([math.sin(turn), -math.cos(turn), 0.0])
    return Pose(np.array(camera, float), np.column_stack([right, np.cross(ahead, right), ahead]))


def rendered(
    scene: Scene, camera: Pose, size: tuple[int, int], stamp: int = 0, source: str = "camera"
) -> Cloud:
    """An organized cloud of `size` (width, height), without noise, and NaN where nothing is hit."""
    width, height = size
    y, x = np.mgrid[:height, :width].reshape(2, -1)
    focal = width / 2 / math.tan(FIELD_OF_VIEW / 2)
    rays = np.c_[x - (width - 1) / 2, y - (height - 1) / 2, np.full(len(x), focal)]
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    lengths = _trace(pack(scene), camera.position, rays @ camera.rotation.T)
    lengths[lengths >= RANGE] = np.nan
    return Cloud(stamp, (rays * lengths[:, None]).astype(np.float32), camera, source)


def noisy(cloud: Cloud, stamp: int, random: np.random.Generator, sigma: float = 0.0015) -> Cloud:
    """The same view at another time, with noise along each ray."""
    ranges = np.linalg.norm(cloud.points, axis=1, keepdims=True)
    points = cloud.points * (1 + random.normal(0, sigma, ranges.shape) / ranges)
    return Cloud(stamp, points.astype(np.float32), cloud.pose, cloud.source)


@kernel
def _trace(field: Field, origin: Array, rays: Array) -> Array:
    """Sphere tracing: each ray advances by the distance to the nearest surface."""
    lengths, everything = np.zeros(len(rays)), np.arange(len(field.kind))
    for i in range(len(rays)):
        step = 1.0
        while step > 1e-4 and lengths[i] < RANGE:
            point = add(vector(origin), scale(vector(rays[i]), lengths[i]))
            step = nearest(field, everything, point)[0]
            lengths[i] += step
    return lengths
