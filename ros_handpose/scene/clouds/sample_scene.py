"""A table with a few things on it, to be seen by the simulated camera."""

import numpy as np

from ros_handpose.geometry.pose import Pose
from ros_handpose.scene.clouds.rendering import looking_at
from ros_handpose.scene.shapes import box, cylinder, sphere
from ros_handpose.scene.snapshot import STATIC_NAMESPACE, Scene, SceneObject

CAMERA = looking_at(np.array([-0.6, 0.05, 0.55]), np.zeros(3))

_at = Pose.from_quaternion
TABLE_TOP = Scene(
    (
        SceneObject((STATIC_NAMESPACE, 0), box(0.8, 1.2, 0.04), _at((0, 0, -0.02))),
        SceneObject((STATIC_NAMESPACE, 1), box(0.1, 3.0, 3.0), _at((0.55, 0, 0))),
        SceneObject(("things", 0), box(0.05, 0.09, 0.16), _at((0, 0, 0.08), (0, 0, 0.3, 1))),
        SceneObject(("things", 1), cylinder(0.07, 0.11), _at((-0.1, 0.18, 0.055))),
        SceneObject(("things", 2), sphere(0.08), _at((-0.12, -0.16, 0.04))),
        SceneObject(
            ("things", 3), cylinder(0.05, 0.14), _at((0.14, -0.22, 0.025), (1, 0.3, 0.3, 1))
        ),
    )
)
