"""What a log's columns mean, from their names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ros_handpose.errors import InputError
from ros_handpose.tracking.devices import UNITS
from ros_handpose.tracking.samples import Tracker

POSE_PARTS = ("x", "y", "z", "qx", "qy", "qz", "qw")
TIME_UNITS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}

_MEANINGS = {
    "head": "head hmd headset camera centereye centreeye",
    "left": "left lh l",
    "right": "right rh r",
    "position": "position pos translation location loc p",
    "rotation": "quaternion quat rotation rot orientation ori q",
    "time": "timestamp stamp time elapsed ts t",
    "grip": "trigger squeeze grip",
    "valid": "confidence valid tracked",
    "label": "tracker device name side",
    "s": "seconds second secs sec s",
    "ms": "milliseconds millis msec ms",
    "us": "microseconds micros usec us μs",
    "ns": "nanoseconds nanos nsec ns",
    "m": "metres meters m",
    "": "hand controller wrist pose field transform is value header tracking",
    **{word: word for word in ("x", "y", "z", "w", "cm", "mm", "0", "1", "2", "3", "4")},
}
_WORDS = {word: meaning for meaning, words in _MEANINGS.items() for word in words.split()}
_WORD = re.compile("|".join(sorted(_WORDS, key=len, reverse=True)))


class Column(NamedTuple):
    number: int
    name: str
    unit: str = ""
    strangeness: int = 0  # words that say nothing here; of two candidates the plainer one wins


class Layout(NamedTuple):
    """A part is one of `POSE_PARTS`, `grip` or `valid`. None is a tracker that is not named."""

    trackers: dict[Tracker | None, dict[str, Column]]
    time: Column | None
    label: Column | None  # says whose pose each row is


def looks_like_header(names: Sequence[str]) -> bool:
    parts = {part for _, part in _candidates(names)}
    return parts >= {"x", "y", "z"}


def tracker_in(text: str) -> Tracker | None:
    return _tracker(_meanings(text)[0])


def layout(names: Sequence[str], quaternion: str | None) -> Layout:
    """`quaternion` is the order of components that are only numbered, such as `wxyz`."""
    candidates = _candidates(names)
    trackers: dict[Tracker | None, dict[str, Column]] = defaultdict(dict)
    for (tracker, part), columns in candidates.items():
        if part not in ("time", "label"):
            trackers[tracker][part] = _plainest(columns)
    posed = {tracker: parts for tracker, parts in trackers.items() if {*"xyz"} <= parts.keys()}
    for parts in posed.values():
        _name_numbered(parts, quaternion)
    if len(posed) > 1:
        posed.pop(None, None)  # such as an object's columns, beside the trackers'
    if not posed or not all({*POSE_PARTS} <= parts.keys() for parts in posed.values()):
        raise InputError(
            "a pose needs x, y, z and a quaternion's qx, qy, qz, qw: name them with --columns"
        )
    time, label = (candidates.get((None, part), [None])[0] for part in ("time", "label"))
    return Layout(posed, time, label)


def _candidates(names: Sequence[str]) -> dict[tuple[Tracker | None, str], list[Column]]:
    found = defaultdict(list)
    for number, name in enumerate(names):
        meanings, strangeness = _meanings(name)
        if part := _part(meanings, strangeness):
            units = TIME_UNITS if part == "time" else UNITS
            unit = next((word for word in meanings if word in units), "")
            tracker = None if part in ("time", "label") else _tracker(meanings)
            found[tracker, part].append(Column(number, name, unit, strangeness))
    return {key: sorted(columns, key=lambda c: c.strangeness) for key, columns in found.items()}


def _meanings(name: str) -> tuple[list[str], int]:
    """`LeftHand_PosX (mm)` and `LEFTHAND_POSX (MM)` both give left, position, x and mm."""
    meanings, strangeness = [], 0
    for token in re.findall(r"[^\W_]+", name):
        token = re.sub(r"^r(?=[xyzw]$)", "q", token, flags=re.IGNORECASE)
        whole = "".join(_WORD.findall(token.casefold())) == token.casefold()
        for piece in [token] if whole else re.split(r"(?<=[a-z])(?=[A-Z])", token):
            words = _WORD.findall(piece.casefold())
            if "".join(words) == piece.casefold():
                meanings += [_WORDS[word] for word in words]
            else:
                strangeness += 1
    return meanings, strangeness


def _part(meanings: list[str], strangeness: int) -> str:
    axis = next((word for word in reversed(meanings) if word in ("x", "y", "z", "w")), "")
    if "rotation" in meanings or axis == "w":
        component = axis or next((word for word in reversed(meanings) if word.isdigit()), "")
        return f"q{component}" if component else ""
    if axis:
        return axis
    if "label" in meanings and not strangeness and set(meanings) <= {"label", ""}:
        return "label"
    if "s" in meanings and len(meanings) == 1:
        return "time"
    return next((part for part in ("grip", "valid", "time") if part in meanings), "")


def _tracker(meanings: list[str]) -> Tracker | None:
    trackers: tuple[Tracker, ...] = ("left", "right", "head")
    return next((tracker for tracker in trackers if tracker in meanings), None)


def _plainest(columns: list[Column]) -> Column:
    if len(columns) > 1 and columns[0].strangeness == columns[1].strangeness:
        first, second = columns[0].name, columns[1].name
        raise InputError(f"{first!r} and {second!r} seem to be the same: choose with --columns")
    return columns[0]


def _name_numbered(parts: dict[str, Column], order: str | None) -> None:
    numbered = sorted(part for part in parts if part[1:].isdigit())
    if len(numbered) != 4:
        return
    if order is None:
        names = ", ".join(parts[part].name for part in numbered)
        raise InputError(f"{names} don't say which is w: give --quaternion xyzw or wxyz")
    parts.update({f"q{axis}": parts.pop(part) for axis, part in zip(order, numbered, strict=True)})
