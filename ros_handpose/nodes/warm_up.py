"""A short grasp for throwaway stages, so that kernels are compiled before the first message."""

from collections.abc import Iterator

from ros_handpose.geometry.pose import Pose
from ros_handpose.geometry.rotations import matrix_from_rotvec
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


def load_geometry() -> None:
    """Every node meets these sooner or later, in a frame of TF or a calibrated mount."""
    pose = BALL.pose @ Pose(BALL.pose.position, matrix_from_rotvec(BALL.pose.position))
    halfway = pose.toward(pose.inverse(), 0.5)
    Pose.from_quaternion(halfway.position, halfway.quaternion).distance_to(pose)
