"""A scripted hand that reaches for a can, in front of the intent stage."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.human import TIPS, human_hand
from ros_handpose.hand.settings import HandSettings
from ros_handpose.intent.settings import IntentSettings
from ros_handpose.intent.stage import IntentStage
from ros_handpose.scene.shapes import box, cylinder
from ros_handpose.scene.snapshot import Scene, SceneObject
from ros_handpose.tracking.samples import SECOND, TrackedPose

at = Pose.from_quaternion
TABLE = SceneObject(("static", 0), box(1.2, 1.2, 0.04), at((0, 0, -0.02)))
CAN = SceneObject(("things", 1), cylinder(0.06, 0.14), at((0, 0, 0.07)))
SCENE = Scene((TABLE, CAN))
THUMB_UP = Rotation.from_euler("x", 80, degrees=True).as_matrix()
AT_CAN = np.array([-0.105, -0.05, 0.09])
ARRIVAL = 1.2  # seconds


def ease(share):
    s = min(max(share, 0.0), 1.0)
    return s**3 * (10 - 15 * s + 6 * s * s)


def reach(time):
    return Pose(AT_CAN + (1 - ease(time / ARRIVAL)) * np.array([-0.3, -0.15, 0.05]), THUMB_UP)


def stage(side="right", length=0.0, height=0.0, **settings):
    return IntentStage(side, IntentSettings(**settings), HandSettings(length=length), height)


def tracked(pose, step=0, rate=30, side="right"):
    return TrackedPose(SECOND + round(step * SECOND / rate), side, pose, 1 / rate, step == 0)


def play(path=reach, scene=SCENE, seconds=2.0, rate=30, side="right", before=None, **settings):
    """The intents along `path(time)`. `before(stage, time, stamp)` runs ahead of each pose."""
    running, intents = stage(side, **settings), []
    for step in range(round(seconds * rate) + 1):
        pose = tracked(path(step / rate), step, rate, side)
        if before:
            before(running, step / rate, pose.stamp)
        intents.append(running.step(pose, scene(step / rate) if callable(scene) else scene))
        running.observe(pose.stamp, intents[-1].joints, None)
    return intents


def joints(intents):
    return np.array([intent.joints for intent in intents])


def tips(intent):
    hand = human_hand(intent.side, intent.hand_length)
    return hand.keypoints_at(intent.joints, intent.wrist.pose)[TIPS]


def moved(scene, motion):
    return Scene(tuple(replace(item, pose=motion(item.pose)) for item in scene.objects))
