"""How a position-controlled hand presses: by being sent a little into what it holds."""

import numpy as np

from ros_handpose.arrays import Array
from ros_handpose.contact.result import RESTING, Contacts
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.skin import THUMB
from ros_handpose.hand.tree import Points, forward, jacobians
from ros_handpose.robot.model import RobotHand

# On something thin, pads that are sent past each other roll it out. So they are sent less far.
_FULL_WIDTH, _LEAST_SHARE = 0.045, 0.35


def squeeze_direction(hand: RobotHand, motors: Array, base: Pose, contacts: Contacts) -> Array:
    """Jᵀf, for forces with which the thumb and the fingers balance; at most one radian.

    With like gains on the joints, an offset of Jᵀf presses with f.
    """
    on_finger = (contacts.states != RESTING) & (contacts.links > 0)
    links, points = contacts.links[on_finger], contacts.points[on_finger]
    forces, share = -contacts.normals[on_finger], 1.0
    thumb = np.isin(links, hand.skin.link[hand.skin.finger == THUMB])
    if thumb.any() and not thumb.all():
        line = points[~thumb].mean(0) - points[thumb].mean(0)
        width = float(np.linalg.norm(line)) + 1e-9
        share = min(max(width / _FULL_WIDTH, _LEAST_SHARE), 1.0)
        forces += np.outer(np.where(thumb, 1, -1), line / width)
        forces /= np.where(thumb, thumb.sum(), (~thumb).sum())[:, None]
    poses = forward(hand.tree, motors, base.position, base.rotation)
    local = np.einsum("nij,ni->nj", poses.rotation[links], points - poses.position[links])
    slopes = jacobians(hand.tree, poses, Points(links, np.ascontiguousarray(local)))
    torques = np.einsum("nmx,nx->m", slopes, forces) * hand.radian
    return share * torques / max(np.abs(torques).max(), 1e-9) * hand.radian
