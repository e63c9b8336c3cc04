"""One file of a bag: SQLite, MCAP or ROS 1. A damaged one gives what can still be read."""

import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ros_handpose.bags.salvage import Channel, scan_mcap, scan_ros1
from ros_handpose.errors import InputError

Raw = tuple[Channel, int, bytes]  # with the time of recording


class Storage(NamedTuple):
    counts: dict[Channel, int]
    read: Callable[[Collection[Channel]], Iterator[Raw]]
    damaged: bool = False


def open_storage(path: Path, stack: ExitStack) -> Storage:
    """The kind of file is told from its first bytes. `stack` closes it."""
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith(b"SQLite format 3"):
        return _sqlite(path, stack)
    if start.startswith(b"\x89MCAP"):
        from rosbags.rosbag2.storage_mcap import McapReader

        return _indexed(McapReader(path), False, stack) or _scanned(lambda: scan_mcap(path))
    if start.startswith(b"#ROSBAG V2.0"):
        from rosbags.rosbag1 import Reader

        return _indexed(Reader(path), True, stack) or _scanned(lambda: scan_ros1(path))
    raise InputError(f"{path} is {'not an MCAP, SQLite or ROS 1 bag' if start else 'empty'}")


def _indexed(reader: Any, ros1: bool, stack: ExitStack) -> Storage | None:
    try:
        reader.open()
    except Exception:  # a broken index fails in many ways, and a scan does without it
        return None
    stack.callback(reader.close)
    channels = {
        c.id: Channel(c.topic, c.msgtype, c.msgdef.data if ros1 else None)
        for c in reader.connections
    }
    counts = dict.fromkeys(channels.values(), 0)
    for connection in reader.connections:
        counts[channels[connection.id]] += connection.msgcount

    def read(wanted: Collection[Channel]) -> Iterator[Raw]:
        connections = [c for c in reader.connections if channels[c.id] in wanted]
        for connection, time, data in reader.messages(connections):
            yield channels[connection.id], time, data

    return Storage(counts, read)


def _scanned(scan: Callable[[], Iterator[Raw]]) -> Storage:
    counts: dict[Channel, int] = {}
    for channel, _, _ in scan():
        counts[channel] = counts.get(channel, 0) + 1
    return Storage(counts, lambda wanted: (raw for raw in scan() if raw[0] in wanted), True)


def _sqlite(path: Path, stack: ExitStack) -> Storage:
    # A recorder that was killed leaves its last messages in a write-ahead log beside the file.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        uri = f"{path.resolve().as_uri()}?{mode}"
        database = stack.enter_context(closing(sqlite3.connect(uri, uri=True)))
        database.execute("PRAGMA writable_schema = ON")  # lets a file that is cut short open
        rows = database.execute("SELECT id, name, type FROM topics").fetchall()
    except sqlite3.Error as error:
        raise InputError(f"{path} can't be read as a bag: {error}") from error
    channels = {number: Channel(name, kind, None) for number, name, kind in rows}

    def select(order: str, wanted: Collection[Channel]) -> Iterator[Raw]:
        numbers = ",".join(str(int(n)) for n, channel in channels.items() if channel in wanted)
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({numbers})"
        for number, time, data in database.execute(f"{query} ORDER BY {order}"):
            yield channels[number], time, data

    def scan() -> Iterator[Raw]:
        with suppress(sqlite3.DatabaseError):
            yield from select("id", channels.values())

    counts = dict.fromkeys(channels.values(), 0)
    try:
        query = "SELECT topic_id, count(*) FROM messages NOT INDEXED GROUP BY topic_id"
        for number, count in database.execute(query):
            counts[channels[number]] += count
        pages, size = (
            database.execute(f"PRAGMA page_{x}").fetchone()[0] for x in ("count", "size")
        )
        database.execute("SELECT max(timestamp) FROM messages").fetchone()
    except (sqlite3.DatabaseError, KeyError):
        return _scanned(scan)
    if mode == "immutable=1" and path.stat().st_size < max(pages, _stated_pages(path)) * size:
        return _scanned(scan)
    return Storage(counts, lambda wanted: select("timestamp, id", wanted))


def _stated_pages(path: Path) -> int:
    with path.open("rb") as file:
        return int.from_bytes(file.read(32)[28:], "big")
