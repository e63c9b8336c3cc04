"""`handpose doctor` on bags."""

import re

import numpy as np
import pytest
from support.bags import handpose, pose_records, tf_message, write_bag
from support.trackers import AFRAME_RECORDINGS, aframe_records, captured_records

from ros_handpose.bags.doctor.examination import Examination
from ros_handpose.bags.doctor.findings import findings
from ros_handpose.bags.remap import topic_names
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.messages import topics, types
from ros_handpose.messages.topics import Topic
from ros_handpose.settings import Settings
from ros_handpose.tracking.devices import load_device
from ros_handpose.tracking.samples import SECOND

POSES = pose_records(3)
OTHER_HAND = {topics.TRACKER["left"]: topics.TRACKER["right"]}
OTHER_HAND |= {right: left for left, right in OTHER_HAND.items()}


def problems(folder, records, *words):
    bag = write_bag(folder / str(len([*folder.iterdir()])), records)
    outcome = handpose("doctor", bag, *words)
    found = [line for line in outcome.out.splitlines() if line.startswith("problem")]
    assert outcome.status == bool(found), outcome
    return "\n".join(found)


def restamped(stamp_at):
    return [(t, topic, type(m)(types.header(stamp_at(t), ""), m.pose)) for t, topic, m in POSES]


def scaled(factor):
    return pose_records(3, convert=lambda _, pose: Pose(factor * pose.position, pose.rotation))


def test_good_input_has_no_problem(tmp_path):
    assert not problems(tmp_path, POSES)


CASES = {
    "centimetres": scaled(100),
    "millimetres": scaled(1000),
    "swapped": [(t, OTHER_HAND.get(topic, topic), msg) for t, topic, msg in POSES],
    "Y-up and right-handed": pose_records(3, convert=load_device("openxr").from_canonical),
    "Y-up and left-handed": pose_records(3, convert=load_device("unity").from_canonical),
    "device=openxr_ros": pose_records(3, convert=load_device("openxr_ros").from_canonical),
    "no transform from 'vr' to 'world'": pose_records(1, frame="vr"),
    "stamps are zero": restamped(lambda time: 0),
    "stamps repeat": restamped(lambda time: time // SECOND * SECOND),
    "another start": restamped(lambda time: time - POSES[0][0] + SECOND),
    "3.0 s ahead": restamped(lambda time: time + 3 * SECOND),
    "frozen": [(t, POSES[0][1], types.pose_stamped(t, "", IDENTITY)) for t, _, _ in POSES[::3]],
    "/tracker/left_hand:=/q2r_left": [(1, Topic("/q2r_left", topics.POSE), POSES[0][2])],
    "input.right.frame=right_wrist": [
        (1, topics.TF, tf_message(1, ("a", "right_wrist", IDENTITY)))
    ],
    "is tf2_msgs/msg/TFMessage": [(1, Topic("/tracker/head", topics.TRANSFORMS), tf_message(1))],
}


@pytest.mark.parametrize("words", CASES)
def test_each_fault_is_named(tmp_path, words):
    assert words in problems(tmp_path, CASES[words])


@pytest.mark.parametrize("name", ["canonical", "openxr", "unity_hands", "vision_pro_stream"])
def test_it_names_the_preset_for_real_motion(shared, name):
    def said(records, device):
        seen = Examination(Settings(device=device))
        for time, topic, msg in records:
            seen.see(topic, msg, time)
        found = findings(seen, topic_names({}), {})
        return re.findall(r"\w+", " ".join(text for level, text in found if level == "problem"))

    clips = sorted(shared.glob("data/arm/cmu*.npz"))[::6]
    motions = [captured_records(clip, load_device(name).from_canonical, 20) for clip in clips]
    accepted = np.mean([not said(records, name) for records in motions])
    wrong = "unity" if name == "canonical" else "canonical"
    named = np.mean([name in said(records, wrong) for records in motions])
    assert accepted >= 0.8 and named >= 0.7


@pytest.mark.parametrize("name", AFRAME_RECORDINGS)
def test_real_webvr_recordings_are_found_to_be_y_up(shared, tmp_path, name):
    assert "Y-up and right-handed" in problems(tmp_path, aframe_records(shared, name)[::7])


def test_a_robot_hand_is_described_and_drawn(shared, tmp_path):
    urdf = shared / "data/robot_hands/allegro/allegro_hand_left.urdf"
    outcome = handpose("doctor", urdf, "--side", "left", "--pictures", tmp_path)
    assert outcome.status == 0 and "thumb" in outcome.out
    assert (tmp_path / "left_robot_hand.png").read_bytes().startswith(b"\x89PNG")
