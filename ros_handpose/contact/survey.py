"""Where each patch of a posed hand is nearest to the scene."""

from typing import NamedTuple

import numpy as np

from ros_handpose.arrays import Array, kernel
from ros_handpose.geometry.vectors import scale, store, sub, unit, vector
from ros_handpose.hand.skin import PALM, Skin
from ros_handpose.hand.tree import Links, Tree, forward, point_on
from ros_handpose.scene.field import FAR, Field, nearest


class Survey(NamedTuple):
    """For each of P patches, its sphere that is nearest to a surface."""

    sphere: Array  # (P,)
    gap: Array  # (P,) from skin to surface; negative inside
    normal: Array  # (P, 3) out of the surface
    surface: Array  # (P, 3) the nearest point on it


@kernel
def survey(skin: Skin, patch: Array, links: Links, field: Field, rows: Array) -> Survey:
    count = patch.max() + 1
    found = Survey(
        np.zeros(count, np.int64),
        np.full(count, 2 * FAR),
        np.zeros((count, 3)),
        np.zeros((count, 3)),
    )
    for s in range(len(patch)):
        centre, p = point_on(links, skin.link[s], vector(skin.local[s])), patch[s]
        distance, outward, _ = nearest(field, rows, centre)
        if distance - skin.radius[s] < found.gap[p]:
            found.sphere[p], found.gap[p] = s, distance - skin.radius[s]
            store(found.normal[p], unit(outward))
            store(found.surface[p], sub(centre, scale(unit(outward), distance)))
    return found


@kernel
def survey_pose(
    tree: Tree,
    skin: Skin,
    patch: Array,
    motors: Array,
    position: Array,
    rotation: Array,
    field: Field,
    rows: Array,
) -> tuple[Links, Survey, float]:
    """The links at these motors, their survey, and the least gap of any finger."""
    links = forward(tree, motors, position, rotation)
    found, room = survey(skin, patch, links, field, rows), FAR
    for p, sphere in enumerate(found.sphere):
        if skin.finger[sphere] != PALM:
            room = min(room, found.gap[p])
    return links, found, room
