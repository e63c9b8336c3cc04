"""How a position-controlled hand presses: by being sent a little into what it holds."""

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.result import RESTING, Contacts
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.skin import THUMB
from ros_handpose.hand.tree import Points, forward, jacobians
from ros_handpose.robot.model import RobotHand


def squeeze_direction(hand: RobotHand, motors: Array, base: Pose, contacts: Contacts) -> Array:
    """Jᵀf, for forces with which the thumb and the fingers balance; its largest is one radian.

    With like gains on the joints, an offset of Jᵀf presses with f.
    """
    on_finger = (contacts.states != RESTING) & (contacts.links > 0)
    links, points = contacts.links[on_finger], contacts.points[on_finger]
    forces = -contacts.normals[on_finger]
    thumb = np.isin(links, hand.skin.link[hand.skin.finger == THUMB])
    if thumb.any() and not thumb.all():
        line = points[~thumb].mean(0) - points[thumb].mean(0)
        forces += np.outer(np.where(thumb, 1, -1), line / (np.linalg.norm(line) + 1e-9))
        forces /= np.where(thumb, thumb.sum(), (~thumb).sum())[:, None]
    poses = forward(hand.tree, motors, base.position, base.rotation)
    local = np.einsum("nij,ni->nj", poses.rotation[links], points - poses.position[links])
    slopes = jacobians(hand.tree, poses, Points(links, np.ascontiguousarray(local)))
    torques = np.einsum("nmx,nx->m", slopes, forces) * hand.radian
    return torques / max(np.abs(torques).max(), 1e-9) * hand.radian
