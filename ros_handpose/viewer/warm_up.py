"""Makes the skins and loads the kernels ahead of the first picture."""

import numpy as np

from ros_handpose.arm.sizes import BodySizes
from ros_handpose.geometry.pose import IDENTITY
from ros_handpose.hand.anatomy import USUAL_LENGTH
from ros_handpose.hand.human import JOINT_COUNT
from ros_handpose.messages.drawing.marks import Moment, PosedHand
from ros_handpose.messages.drawing.sensors import Trail, sensor_marks
from ros_handpose.scene.snapshot import Scene
from ros_handpose.viewer.picture import Painter


def warm_up() -> None:
    hand, trail = PosedHand("right", USUAL_LENGTH, IDENTITY, np.zeros(JOINT_COUNT)), Trail()
    trail.add(0, hand.wrist.position)
    frames = {"head": IDENTITY, "torso": IDENTITY}
    Painter().paint(
        Moment(frames, BodySizes.of_height(), [hand], [], sensor_marks(hand, trail, Scene()))
    )
