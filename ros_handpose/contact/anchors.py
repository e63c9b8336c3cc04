"""The contacts C: points of the skin, fixed to points in the object's frame."""

from typing import NamedTuple

import numpy as np

from ros_handpose.arrays import Array, inner_kernel, kernel
from ros_handpose.contact.survey import Survey
from ros_handpose.geometry.vectors import (
    ZERO,
    Vector,
    add,
    dot,
    norm,
    rotate,
    scale,
    store,
    sub,
    unrotate,
    vector,
)
from ros_handpose.hand.skin import Skin
from ros_handpose.hand.tree import Links, point_on

# A contact forms at one gap and ends at a wider one, so that it doesn't flicker.
TOUCH_GAP = 0.0012
PART_GAP = 0.004


class Anchors(NamedTuple):
    """One row for each of P patches."""

    active: Array  # (P,) bool
    sphere: Array  # (P,)
    link: Array  # (P,)
    local: Array  # (P, 3) the point of the skin, in its link
    point: Array  # (P, 3) where it belongs, in the object
    strain: Array  # (P,) how far from there the last solve left it, along the surface
    slipped: Array  # (P,) how far it has slid since it formed


def no_anchors(patches: int) -> Anchors:
    whole, vectors, numbers = np.zeros(patches, np.int64), np.zeros((patches, 3)), np.zeros(patches)
    return Anchors(whole > 0, whole, whole.copy(), vectors, vectors.copy(), numbers, numbers.copy())


@kernel
def roll(
    anchors: Anchors,
    allowed: Array,
    give: Array,
    found: Survey,
    skin: Skin,
    links: Links,
    position: Array,
    rotation: Array,
) -> None:
    """Form, roll and end contacts on the object at `position` and `rotation`, after a solve.

    A pad rolls: its contact passes to the skin that is now nearest, and to the surface beneath
    it, and keeps its strain. Strain beyond the patch's `give` has slid, and is forgotten.
    """
    for p in range(len(allowed)):
        was_active, normal = anchors.active[p], vector(found.normal[p])
        anchors.active[p] = allowed[p] and found.gap[p] < (PART_GAP if was_active else TOUCH_GAP)
        kept, anchors.strain[p] = ZERO, 0.0
        if was_active and anchors.active[p]:
            miss = _miss(anchors, p, links, position, rotation)
            along = sub(miss, scale(normal, dot(miss, normal)))
            kept = _at_most(along, give[p])
            anchors.strain[p] = norm(along)
            anchors.slipped[p] += norm(sub(along, kept))
        else:
            anchors.slipped[p] = 0.0
        sphere = found.sphere[p]
        link = skin.link[sphere]
        anchors.sphere[p], anchors.link[p] = sphere, link
        inward = unrotate(links.rotation[link], scale(normal, -skin.radius[sphere]))
        store(anchors.local[p], add(vector(skin.local[sphere]), inward))
        place = sub(sub(vector(found.surface[p]), kept), vector(position))
        store(anchors.point[p], unrotate(rotation, place))


@kernel
def misses(anchors: Anchors, links: Links, position: Array, rotation: Array) -> Array:
    """How far each contact is from where it belongs: (P,)."""
    lengths = np.zeros(len(anchors.link))
    for p in range(len(lengths)):
        if anchors.active[p]:
            lengths[p] = norm(_miss(anchors, p, links, position, rotation))
    return lengths


@inner_kernel
def _miss(anchors: Anchors, p: int, links: Links, position: Array, rotation: Array) -> Vector:
    target = add(vector(position), rotate(rotation, vector(anchors.point[p])))
    return sub(point_on(links, anchors.link[p], vector(anchors.local[p])), target)


@inner_kernel
def _at_most(v: Vector, length: float) -> Vector:
    return scale(v, length / norm(v)) if norm(v) > length else v
