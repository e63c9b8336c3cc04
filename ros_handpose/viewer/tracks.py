"""A bag's messages by topic and time, decoded only when they are looked at."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ros_handpose.bags.reader import Bag, Record
from ros_handpose.errors import InputError
from ros_handpose.messages.topics import TF, Topic, absolute
from ros_handpose.messages.types import Message
from ros_handpose.tracking.samples import SIDES

MOST_BYTES = 4 * 2**30

# /tf has many publishers, so it is split by a frame that each of ours names.
FRAME_TRACKS = ("torso", *(f"{side}_{part}" for side in SIDES for part in ("elbow", "hand")))

Track = Topic | str


class Tracks:
    def __init__(self, bag: Bag, names: Mapping[Topic, str], frame_prefix: str) -> None:
        self._times: dict[Track, list[int]] = defaultdict(list)
        self._records: dict[Track, list[Record]] = defaultdict(list)
        self.decoded = lru_cache(maxsize=32)(self._decode)
        wanted = {absolute(name): topic for topic, name in names.items()}
        wanted = {
            name: topic for name, topic in wanted.items() if bag.kinds.get(name) == topic.kind
        }
        size = 0
        for record in bag.records(wanted):
            if (size := size + len(record.data)) > MOST_BYTES:
                raise InputError(f"{bag.path} has more than {MOST_BYTES // 2**30} GB to show")
            for track in _tracks_of(wanted[record.topic], record, frame_prefix):
                times = self._times[track]
                times.append(max([record.time, *times[-1:]]))
                self._records[track].append(record)

    def span(self) -> tuple[int, int] | None:
        """From the first of the operator's frames to the last."""
        tracks = [self._times[track] for track in FRAME_TRACKS if self._times[track]]
        return (
            (min(times[0] for times in tracks), max(times[-1] for times in tracks))
            if tracks
            else None
        )

    def times(self, track: Track) -> list[int]:
        return self._times[track]

    def index(self, track: Track, time: int) -> int:
        """Of the last message up to a time; -1 before the first."""
        return bisect_right(self._times[track], time) - 1

    def at(self, track: Track, time: int, oldest: float = float("inf")) -> Message | None:
        index = self.index(track, time)
        if index < 0 or time - self._times[track][index] > oldest:
            return None
        return self.decoded(track, index)

    def _decode(self, track: Track, index: int) -> Message:
        return self._records[track][index].message()


def _tracks_of(topic: Topic, record: Record, frame_prefix: str) -> Iterator[Track]:
    if topic != TF:
        yield topic
        return
    data = record.data
    if frame_prefix.encode() not in data:  # compressed, or someone else's
        data = " ".join(item.child_frame_id for item in record.message().transforms).encode()
    yield from (track for track in FRAME_TRACKS if (frame_prefix + track).encode() in data)
