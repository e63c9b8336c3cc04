"""What a robot hand should do for one pose of the operator's, before any limit on its speed."""

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.result import HandState
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.human import human_hand
from ros_handpose.robot.following import Follower
from ros_handpose.robot.model import RobotHand
from ros_handpose.robot.settings import RobotHandSettings
from ros_handpose.scene.snapshot import Scene
from ros_handpose.tracking.samples import Side


class Retargeting:
    def __init__(self, hand: RobotHand, side: Side, settings: RobotHandSettings) -> None:
        self._follower = Follower(hand, side)
        self._started = False

    def step(self, hand: HandState, scene: Scene) -> tuple[Array, Pose]:
        """The motors, and the pose of the robot's base in the world."""
        keypoints, length = operator_keypoints(hand), hand.intent.hand_length
        if hand.intent.wrist.fresh or not self._started:
            self._follower.settle(keypoints, length)
        self._started = True
        return self._follower.step(keypoints, length), hand.wrist


def operator_keypoints(hand: HandState) -> Array:
    """The final pose in the hand frame, with whatever of tracked fingers our skeleton can't fit."""
    keypoints, intent = hand.wrist.unapply(hand.keypoints), hand.intent
    if intent.fingers is None or not np.isfinite(intent.fingers).all():
        return keypoints
    model = human_hand(intent.side, intent.hand_length)
    return keypoints + intent.fingers - model.keypoints_at(intent.joints)
