"""What a grasp has to know of an object: its centre of mass, and whether it rests on something."""

from typing import NamedTuple

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.geometry.pose import Pose
from ros_handpose.scene.field import pack, query
from ros_handpose.scene.snapshot import Scene, SceneObject

_CELLS = 11
_LATTICE = (np.indices((_CELLS,) * 3).reshape(3, -1).T + 0.5) * 2 / _CELLS - 1
_RESTING_GAP = 0.02


class Bulk(NamedTuple):
    """In the object's own frame, as if it were of one material."""

    middle: Array  # (3,)
    surface: Array  # (N, 3)

    @staticmethod
    def of(item: SceneObject) -> "Bulk":
        field = pack(Scene((item,)))
        points = field.centre[0] + _LATTICE * field.half[0]
        distances, normals, _ = query(field, item.pose.apply(points))
        cell = 2 * field.half[0].mean() / _CELLS
        fill = np.clip(0.5 - distances / cell, 1e-9, 1.0)
        surface = points - distances[:, None] * normals @ item.pose.rotation
        return Bulk(fill @ points / fill.sum(), surface[::11])

    def rests(self, pose: Pose, others: Scene) -> bool:
        distances, normals, _ = query(pack(others), pose.apply(self.surface))
        return bool(((distances < _RESTING_GAP) & (normals[:, 2] > 0.5)).any())
