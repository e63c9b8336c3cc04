"""The body and the hands in the primitives that RViz has."""

import numpy as np
from numpy.typing import ArrayLike

from ros_handpose.arm.sizes import SKULL_BASE, USUAL_HEIGHT, BodySizes
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.anatomy import FINGERS, PALM_RADIUS, girth
from ros_handpose.hand.human import human_hand
from ros_handpose.messages.drawing import palette
from ros_handpose.messages.drawing.marks import CUBE, SPHERE, Mark, PosedHand, ball, rod
from ros_handpose.scene.snapshot import Colour
from ros_handpose.tracking.samples import SIDES, Side

_UPPER_ARM, _FOREARM, _NECK = 0.042, 0.031, 0.045  # radii at the usual height


def body_marks(frames: dict[str, Pose], sizes: BodySizes) -> list[Mark]:
    bulk = sizes.height / USUAL_HEIGHT
    marks = [mark for side in SIDES for mark in _arm(side, frames, bulk)]
    if "head" not in frames or "torso" not in frames:
        return marks
    head, torso, name = frames["head"], frames["torso"], "body/trunk"
    skull_base = head.apply(np.array(SKULL_BASE)).tolist()
    shoulders = torso.apply(np.outer((-0.5, 0.5), (0, sizes.shoulder_width, 0)))
    chest = np.array((0.21 * bulk, 0.92 * sizes.shoulder_width, 0.85 * sizes.trunk))
    return [
        *marks,
        _fixed("body/head", 0, SPHERE, head, (-0.075, 0, 0), (0.19, 0.15, 0.23), palette.SKIN),
        _fixed("body/head", 1, CUBE, head, (0.005, 0, 0), (0.07, 0.155, 0.07), palette.VISOR),
        rod(("body/head", 2), skull_base, torso.position.tolist(), _NECK * bulk, palette.SKIN),
        rod((name, 0), shoulders[0], shoulders[1], _UPPER_ARM * bulk, palette.SHIRT),
        _fixed(name, 1, SPHERE, torso, (0, 0, -0.3 * sizes.trunk), chest, palette.SHIRT),
        _fixed(name, 2, SPHERE, torso, (0, 0, -0.7 * sizes.trunk), 0.9 * chest, palette.SHIRT),
    ]


def hand_marks(hand: PosedHand) -> list[Mark]:
    """Each finger is as thick as its middle joint, and ends at its tip keypoint."""
    model, colour = human_hand(hand.side, hand.length), palette.HANDS[hand.layer]
    name, length = f"{hand.layer}/{hand.side}", hand.length
    keypoints = model.keypoints_at(hand.joints, hand.wrist)
    last_bones = keypoints[4::4] - keypoints[3::4]
    radii = girth(length) * np.array([finger.radii[2] for finger in FINGERS])
    keypoints[4::4] -= last_bones * (radii / np.linalg.norm(last_bones, axis=1))[:, None]
    wrist, *joints = keypoints.tolist()
    marks = [ball((name, 0), wrist, 0.13 * length, colour)]
    for i, joint in enumerate(joints):
        finger, bone = divmod(i, 4)
        radius = radii[finger] if bone else PALM_RADIUS * girth(length)
        marks.append(
            rod((name, 2 * i + 1), joints[i - 1] if bone else wrist, joint, radius, colour)
        )
        marks.append(ball((name, 2 * i + 2), joint, radius, colour))
    centre = (0.3 * length, (0.04 if hand.side == "left" else -0.04) * length, -0.01 * length)
    palm = length * np.array((0.6, 0.44, 0.15))
    return [*marks, _fixed(name, len(marks), SPHERE, hand.wrist, centre, palm, colour)]


def _arm(side: Side, frames: dict[str, Pose], bulk: float) -> list[Mark]:
    names = [f"{side}_{joint}" for joint in ("shoulder", "elbow", "wrist")]
    if not all(name in frames for name in names):
        return []
    shoulder, elbow, wrist = (frames[name].position.tolist() for name in names)
    name, thick, thin = f"body/{side}_arm", _UPPER_ARM * bulk, _FOREARM * bulk
    return [
        ball((name, 0), shoulder, 1.2 * thick, palette.SHIRT),
        rod((name, 1), shoulder, elbow, thick, palette.SHIRT),
        ball((name, 2), elbow, thick, palette.SHIRT),
        rod((name, 3), elbow, wrist, thin, palette.SHIRT),
    ]


def _fixed(
    name: str,
    number: int,
    kind: int,
    frame: Pose,
    centre: ArrayLike,
    size: ArrayLike,
    colour: Colour,
) -> Mark:
    pose = (*frame.apply(np.asarray(centre)), *frame.quaternion)
    return Mark((name, number), kind, np.asarray(size).tolist(), colour, pose)
