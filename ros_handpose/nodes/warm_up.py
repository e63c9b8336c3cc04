"""A short grasp for throwaway stages, so that kernels are compiled before the first message."""

from collections.abc import Iterator

import numpy as np

from ros_handpose.contact.stage import ContactStage
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.anatomy import USUAL_LENGTH
from ros_handpose.hand.human import JOINT_COUNT, human_hand
from ros_handpose.intent.result import Intent
from ros_handpose.intent.stage import IntentStage
from ros_handpose.scene.clouds import sample_scene
from ros_handpose.scene.shapes import sphere
from ros_handpose.scene.snapshot import Scene, SceneObject
from ros_handpose.scene.voxelize import mesh_grid
from ros_handpose.settings import Settings
from ros_handpose.tracking.samples import SECOND, TrackedPose

_RATE = 30
_BALL = SceneObject(("warm-up", 0), sphere(0.06), Pose.from_quaternion((0.09, 0.0, -0.05)))
_SCENE = Scene((_BALL,))
_TETRAHEDRON = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]


def warm_up_intent(settings: Settings) -> None:
    stage = IntentStage("right", settings.intent, settings.hand, settings.body.height)
    for k, tracked in enumerate(_wrists(6)):
        intent = stage.step(tracked, _SCENE)
        stage.observe(tracked.stamp, intent.joints, _BALL.key)
        if k >= 2:
            stage.set_grip(tracked.stamp, 1.0)
            keypoints = human_hand("right").keypoints_at(intent.joints, tracked.pose)
            stage.set_keypoints(tracked.stamp, keypoints)


def warm_up_contact(settings: Settings) -> None:
    stage, tree = ContactStage(settings.contact), human_hand("right").tree
    joints, precision = 0.4 * tree.upper.clip(0), 50 * np.eye(JOINT_COUNT)
    for k, tracked in enumerate(_wrists(24)):
        intent = Intent("right", tracked, USUAL_LENGTH, joints, precision, 1.0, _BALL.key, 1.0)
        if k >= 12:
            stage.set_goal(
                "right",
                tracked.stamp,
                Pose.from_quaternion((0.09, 0, -0.05), (0.1 * (k - 12), 0, 0, 1)),
            )
        stage.step(intent, _SCENE)


def warm_up_scene() -> None:
    sample_scene.warm_up()
    mesh_grid(0.02 * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])[_TETRAHEDRON])


def _wrists(count: int) -> Iterator[TrackedPose]:
    for k in range(count):
        pose = Pose.from_quaternion((0.0, 0.0, 1e-4 * k))
        yield TrackedPose(SECOND + k * SECOND // _RATE, "right", pose, 1 / _RATE, k == 0)
