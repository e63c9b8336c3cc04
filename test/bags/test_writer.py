"""A recording can't be made again, so it outlasts a full disk and the death of its writer."""

import shutil

import numpy as np
import pytest
from support.bags import full_disk

from ros_handpose.bags.reader import open_bag
from ros_handpose.bags.writer import bag_writer
from ros_handpose.errors import InputError
from ros_handpose.messages import topics, types

MB = 2**20
CLOUD = types.serialize(types.point_cloud(1, "", np.ones((4000, 3))))
COUNT = 5 * MB // len(CLOUD)

pytestmark = pytest.mark.parametrize("storage", ["mcap", "sqlite3"])


def assert_keeps(path, size):
    with open_bag(path) as bag:
        records = [(record.time, record.data) for record in bag.records(bag.kinds)]
    assert records == [(time, CLOUD) for time in range(len(records))]
    assert len(records) * len(CLOUD) > size - 1.1 * MB


def test_a_killed_recorder_loses_only_its_last_megabyte(tmp_path, storage):
    with bag_writer(tmp_path / "bag", storage=storage, in_place=True) as bag:
        for time in range(COUNT):
            bag.write(topics.SCENE_POINTS, time, CLOUD)
        shutil.copytree(tmp_path / "bag", tmp_path / "as_a_kill_leaves_it")
    assert_keeps(tmp_path / "as_a_kill_leaves_it", 5 * MB)


def test_a_full_disk_keeps_what_was_recorded(tmp_path, storage):
    with (
        pytest.raises(InputError, match="what was written is kept"),
        full_disk(3 * MB),
        bag_writer(tmp_path / "bag", storage=storage, in_place=True) as bag,
    ):
        for time in range(COUNT):
            bag.write(topics.SCENE_POINTS, time, CLOUD)
    assert_keeps(tmp_path / "bag", 3 * MB)
