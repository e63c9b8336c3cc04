"""A bag in, a bag out."""

from collections.abc import Mapping
from pathlib import Path

from tqdm import tqdm

from ros_handpose.bags.reader import open_bag
from ros_handpose.bags.replay import Replay
from ros_handpose.bags.writer import bag_writer
from ros_handpose.errors import HandposeError
from ros_handpose.messages.frames import FrameMessages
from ros_handpose.settings import Settings


def run_bag(
    source: Path,
    target: Path,
    settings: Settings,
    remaps: Mapping[str, str] | None = None,
    storage: str = "mcap",
) -> tuple[int, list[str]]:
    """Returns the number of poses answered, and a line on each thing that was wrong."""
    with open_bag(source) as bag:
        replay = Replay(bag, settings, remaps)
        messages = FrameMessages(replay.pipeline, replay.faults)
        steps = tqdm(replay.steps(), total=replay.total, unit=" msg", leave=False, disable=None)
        with bag_writer(target, replay.names, storage) as writer, steps:
            for time, frames in steps:
                try:
                    for frame in frames:
                        for topic, data in messages.of(frame):
                            writer.write(topic, time, data)
                    for topic, data in messages.diagnostics(time):
                        writer.write(topic, time, data)
                except HandposeError as error:
                    replay.faults.add("output", error)
        return replay.answered, bag.notes + replay.faults.summary()
