"""Where each patch of a posed hand is nearest to the scene."""

from typing import NamedTuple

import numpy as np

from ros_handpose.arrays import Array, kernel
from ros_handpose.geometry.vectors import scale, store, sub, unit, vector
from ros_handpose.hand.skin import Skin
from ros_handpose.hand.tree import Links, point_on
from ros_handpose.scene.field import FAR, Field, nearest


class Survey(NamedTuple):
    """For each of P patches, its sphere that is nearest to a surface."""

    sphere: Array  # (P,)
    row: Array  # (P,) of the object; -1 where there is none
    gap: Array  # (P,) from skin to surface; negative inside
    centre: Array  # (P, 3)
    normal: Array  # (P, 3) out of the surface
    surface: Array  # (P, 3) the nearest point on it


@kernel
def survey(skin: Skin, patch: Array, links: Links, field: Field, rows: Array) -> Survey:
    count = patch.max() + 1
    found = Survey(
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.full(count, 2 * FAR),
        np.empty((count, 3)),
        np.empty((count, 3)),
        np.empty((count, 3)),
    )
    for s in range(len(patch)):
        centre, p = point_on(links, skin.link[s], vector(skin.local[s])), patch[s]
        distance, outward, row = nearest(field, rows, centre)
        if distance - skin.radius[s] < found.gap[p]:
            found.sphere[p], found.row[p], found.gap[p] = s, row, distance - skin.radius[s]
            store(found.centre[p], centre)
            store(found.normal[p], unit(outward))
            store(found.surface[p], sub(centre, scale(unit(outward), distance)))
    return found
