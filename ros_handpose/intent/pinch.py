"""Whether a pose grasps an object: what decides holding while fingers are tracked."""

import math

import numpy as np

from ros_handpose.arrays import Array, kernel
from ros_handpose.geometry.vectors import dot, vector
from ros_handpose.hand.skin import THUMB
from ros_handpose.intent.clearance import skin_gaps
from ros_handpose.intent.postures import GRASP_CENTRE, Body
from ros_handpose.intent.probing import Frame, to_world
from ros_handpose.scene.field import Field, within

_OPPOSED_BELOW = 0.3  # the cosine between two normals; a flat hand on one face has 1


@kernel
def pinch_gap(body: Body, field: Field, row: int, frame: Frame, joints: Array) -> float:
    """How far the thumb and an opposing finger are from both touching an object."""
    gaps, normals = skin_gaps(body, field, np.full(1, row), frame, joints)
    skin, least = body.skin, math.inf
    for thumb in range(len(gaps)):
        if skin.pad[thumb] and skin.finger[thumb] == THUMB:
            for other in range(len(gaps)):
                cosine = dot(vector(normals[thumb]), vector(normals[other]))
                if skin.finger[other] > THUMB and cosine < _OPPOSED_BELOW:
                    least = min(least, max(gaps[thumb], gaps[other]))
    return least


@kernel
def most_pinched(body: Body, field: Field, frame: Frame, joints: Array) -> tuple[int, float]:
    """The row with the least `pinch_gap`, or -1, and that gap."""
    best, least = -1, math.inf
    for row in within(field, to_world(frame, GRASP_CENTRE), 0.1 * frame.size):
        if not field.static[row]:
            gap = pinch_gap(body, field, row, frame, joints)
            if gap < least:
                best, least = row, gap
    return best, least
