"""Hand states to draw, and what a page would make of a picture."""

import json
import struct

import numpy as np

from ros_handpose.contact.result import Contacts, HandState
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.human import JOINT_COUNT, human_hand
from ros_handpose.intent.result import Intent
from ros_handpose.tracking.samples import SECOND, TrackedPose

START = 1_700_000_000 * SECOND
WRIST = Pose.from_quaternion((0.3, -0.1, 1.2), (0.2, 0.1, 0.3, 0.9))


def hand_state(stamp=START, wrist=WRIST, states=(), held=None, object_pose=None, side="right"):
    """A half-closed hand, with a contact in each of `states` at its first fingertips."""
    joints = np.full(JOINT_COUNT, 0.3)
    keypoints, count = human_hand(side).keypoints_at(joints, wrist), len(states)
    contacts = Contacts(
        keypoints[4::4][:count],
        np.tile((0.0, 0, 1), (count, 1)),
        np.ones(count, int),
        np.array(states, int),
    )
    tracked = TrackedPose(stamp, side, wrist, 0.01, False)
    intent = Intent(side, tracked, 0.18, joints, np.eye(JOINT_COUNT), 0.0)
    return HandState(intent, wrist, joints, keypoints, contacts, held, object_pose, {})


def unpacked(message):
    (length,) = struct.unpack_from("<I", message)
    return json.loads(message[4 : 4 + length]), np.frombuffer(message[4 + length :], "<f4")


def skinned(mesh, bones):
    """The vertices, as the page's shader places them."""
    vertices = mesh.vertices
    blended = np.einsum("vk,vkij->vij", vertices[:, 10:], bones[vertices[:, 6:10].astype(int)])
    return np.einsum("vij,vj->vi", blended[..., :3], vertices[:, :3]) + blended[..., 3]
