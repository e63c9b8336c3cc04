"""Marks to the bytes of a MarkerArray, and markers back to marks.

The bytes are written directly: a mesh or a cloud is then one copy of an array, where building
the message takes an object for every point.
"""

import math
import struct
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from ros_handpose.errors import InputError
from ros_handpose.messages.drawing.marks import CUBE, Mark
from ros_handpose.messages.types import ADD, DELETE, Message
from ros_handpose.messages.wire import ENCAPSULATION
from ros_handpose.scene.snapshot import GREY, ObjectKey
from ros_handpose.tracking.samples import SECOND

_LITTLE_ENDIAN_CDR = b"\0\1\0\0"
_COUNT = struct.Struct("<I")
_IDENTITY = struct.Struct("<3i")  # id, type, action
_APPEARANCE = struct.Struct("<10d4f12xI")  # pose, scale, colour; no lifetime or lock; points


def marker_array_bytes(
    stamp: int, frame: str, marks: Iterable[Mark], deleted: Iterable[ObjectKey] = ()
) -> bytes:
    actions = [(Mark(key, CUBE, (1.0, 1.0, 1.0), GREY), DELETE) for key in deleted]
    actions += [(mark, ADD) for mark in marks]
    header = struct.pack("<iI", *divmod(stamp, SECOND)) + _text(frame)
    out = bytearray(_LITTLE_ENDIAN_CDR + _COUNT.pack(len(actions)))
    for mark, action in actions:
        _align(out, 4)
        out += header + _text(mark.key[0]) + _IDENTITY.pack(mark.key[1], mark.kind, action)
        _write_appearance(out, mark)
        out += _tail(mark.text, mark.resource)
    return bytes(out)


def marks_from(array: Message) -> list[Mark]:
    """The markers that a MarkerArray adds."""
    return [_mark(marker) for marker in array.markers if marker.action == ADD]


def _write_appearance(out: bytearray, mark: Mark) -> None:
    numbers = (*mark.pose, *mark.scale, *mark.colour)
    if not math.isfinite(sum(numbers) + (mark.points.sum() if len(mark.points) else 0)):
        raise InputError(f"the marker {mark.key} is not finite, and was not published")
    _align(out, 8)
    out += _APPEARANCE.pack(*numbers, len(mark.points))
    if len(mark.points):
        _align(out, 8)
        out += mark.points.astype("<f8").tobytes()
    out += _COUNT.pack(len(mark.colours))
    if len(mark.colours):
        out += mark.colours.astype("<f4").tobytes()


def _align(out: bytearray, size: int) -> None:
    out += bytes((ENCAPSULATION - len(out)) % size)


@lru_cache(maxsize=256)
def _text(text: str) -> bytes:
    """A string, padded for the four-byte number that follows it."""
    data = text.encode() + b"\0"
    return _COUNT.pack(len(data)) + data + bytes(-len(data) % 4)


@lru_cache(maxsize=256)
def _tail(text: str, resource: str) -> bytes:
    """The fields after `colors`: an empty texture, the two strings, and an empty mesh file."""
    no_text, no_items = _text(""), _COUNT.pack(0)
    texture = no_text + bytes(8) + no_text + no_text + no_items + no_items
    return texture + _text(text) + _text(resource) + no_text + no_items + b"\0"


def _mark(marker: Message) -> Mark:
    place, turn, size, tint = (
        marker.pose.position,
        marker.pose.orientation,
        marker.scale,
        marker.color,
    )
    return Mark(
        (marker.ns, marker.id),
        marker.type,
        (size.x, size.y, size.z),
        (tint.r, tint.g, tint.b, tint.a),
        (place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w),
        np.array([(point.x, point.y, point.z) for point in marker.points]).reshape(-1, 3),
        np.array([(item.r, item.g, item.b, item.a) for item in marker.colors]).reshape(-1, 4),
        marker.text,
        marker.mesh_resource,
    )
