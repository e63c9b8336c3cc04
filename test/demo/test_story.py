"""The demo's mug is really picked up, turned, handed over and put down."""

from itertools import pairwise

import numpy as np
import pytest

from ros_handpose.bags.reader import open_bag
from ros_handpose.demo.recording import MUG_END, MUG_SHOWN, START, TURN, trackers_at
from ros_handpose.demo.table import MUG, MUG_START, table_marks
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.messages import topics, types
from ros_handpose.messages.marker_wire import marks_from
from ros_handpose.tracking.samples import SECOND, SIDES


def read(bag_path, topic):
    """The seconds into the recording, and the messages."""
    with open_bag(bag_path) as bag:
        records = list(bag.records({topics.absolute(topic.name)}))
    return np.array([(record.time - START) / SECOND for record in records]), [
        record.message() for record in records
    ]


@pytest.fixture(scope="module")
def held(results):
    """For each side, when it holds something and that thing's poses."""
    found = {side: read(results, topics.OBJECT_POSE[side]) for side in SIDES}
    return {
        side: (times, [Pose.from_quaternion(*types.pose_numbers(item.pose)) for item in messages])
        for side, (times, messages) in found.items()
    }


def test_the_right_hand_lifts_the_mug(held):
    _, poses = held["right"]
    assert np.allclose(poses[0].position, MUG_START, atol=0.002)
    assert np.allclose(poses[-1].position, MUG_SHOWN, atol=0.005)


def test_the_fingers_turn_it_while_the_wrist_is_still(held):
    times, poses = held["right"]
    before, after = (poses[np.searchsorted(times, time)] for time in (3.7, 5.7))
    assert before.distance_to(after)[1] == pytest.approx(TURN, abs=np.radians(3))
    assert trackers_at(3.7)["right"].distance_to(trackers_at(5.7)["right"]) == pytest.approx(
        (0, 0), abs=0.001
    )


def test_it_is_handed_over_without_being_dropped_or_jumping(held):
    right, left = held["right"][0], held["left"][0]
    assert right[0] < left[0] < right[-1] - 0.2 < left[-1]
    for times, poses in held.values():
        assert np.diff(times).max() < 0.02
        assert max(a.distance_to(b)[0] for a, b in pairwise(poses)) < 0.008


def test_it_is_put_down_upright_and_the_clutter_stays(results):
    with open_bag(results) as bag:
        *_, last = bag.records({topics.absolute(topics.OBJECTS.name)})
    final = {mark.key: mark.pose for mark in marks_from(last.message())}
    mug = Pose.from_quaternion(final[MUG][:3], final[MUG][3:])
    assert np.allclose(mug.position, MUG_END, atol=0.005) and mug.rotation[2, 2] > 0.998
    assert mug.distance_to(IDENTITY)[1] == pytest.approx(TURN, abs=np.radians(4))
    assert all(np.allclose(final[mark.key], mark.pose) for mark in table_marks() if mark.key != MUG)


@pytest.mark.parametrize("side", SIDES)
def test_the_hands_end_free(results, held, side):
    assert held[side][0][-1] < 10.6
    assert read(results, topics.CONTACTS[side])[1][-1].width == 0
