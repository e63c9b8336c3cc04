"""A short grasp for throwaway stages, so that kernels are compiled before the first message."""

from collections.abc import Iterator

from ros_handpose.geometry.pose import Pose
from ros_handpose.scene.shapes import sphere
from ros_handpose.scene.snapshot import Scene, SceneObject
from ros_handpose.tracking.samples import SECOND, TrackedPose

BALL = SceneObject(("warm-up", 0), sphere(0.06), Pose.from_quaternion((0.09, 0.0, -0.05)))
SCENE = Scene((BALL,))

_RATE = 30


def wrists(count: int) -> Iterator[TrackedPose]:
    """Of a right hand that has the ball in its palm."""
    for k in range(count):
        pose = Pose.from_quaternion((0.0, 0.0, 1e-4 * k))
        yield TrackedPose(SECOND + k * SECOND // _RATE, "right", pose, 1 / _RATE, k == 0)
