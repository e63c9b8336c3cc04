import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.bags import ARMS_ONLY, frame_positions, path_of, pose_records, run_records, stamp_of
from support.trackers import AFRAME_RECORDINGS, aframe_records

from ros_handpose.errors import SettingError
from ros_handpose.geometry.pose import IDENTITY, Pose
from ros_handpose.messages import topics, types
from ros_handpose.tracking.devices import load_device, preset_names

QUATERNION = np.array([0.1, -0.5, 0.3, 0.8]) / np.linalg.norm([0.1, -0.5, 0.3, 0.8])


@pytest.fixture(scope="module")
def canonical(tmp_path_factory):
    return run_records(tmp_path_factory.mktemp("bags"), pose_records(2, 15), *ARMS_ONLY)[0]


@pytest.mark.parametrize("name", preset_names())
def test_the_same_motion_in_each_convention_gives_the_same_elbows(name, canonical, tmp_path):
    records = pose_records(2, 15, convert=load_device(name).from_canonical)
    published, _ = run_records(tmp_path, records, *ARMS_ONLY, "--set", f"device={name}")
    for elbow in "left_elbow", "right_elbow":
        assert np.abs(path_of(published, elbow) - path_of(canonical, elbow)).max() < 1e-3


@pytest.mark.parametrize(
    ("name", "position", "quaternion"),
    [
        ("openxr", lambda x, y, z: (-z, -x, y), lambda x, y, z, w: (-z, -x, y, w)),
        ("steamvr_index", lambda x, y, z: (-z, -x, y), lambda x, y, z, w: (-z, -x, y, w)),
        ("unity", lambda x, y, z: (z, -x, y), lambda x, y, z, w: (z, -x, y, -w)),
        ("vision_pro_stream", lambda x, y, z: (y, -x, z), lambda x, y, z, w: (y, -x, z, w)),
    ],
)
def test_a_head_follows_the_published_formulas(name, position, quaternion):
    head = load_device(name).to_canonical("head", Pose.from_quaternion((1, 2, 3), QUATERNION))
    assert head.position == pytest.approx(position(1, 2, 3))
    assert head.rotation == pytest.approx(Rotation.from_quat(quaternion(*QUATERNION)).as_matrix())


@pytest.mark.parametrize("name", [name for name in preset_names() if name != "canonical"])
def test_the_two_hands_are_mounted_as_mirror_images(name):
    left, right = (load_device(name).mounts[side] for side in ("left", "right"))
    if name.startswith("vision_pro"):  # Apple's right hand has the left one's axes, negated
        assert left.rotation[:, ::2] == pytest.approx(-right.rotation[:, ::2])
        return
    mirror = np.array([-1, 1, 1] if name == "libsurvive" else [1, -1, 1])
    assert left.position == pytest.approx(mirror * right.position)
    assert left.rotation[:, ::2] == pytest.approx(mirror[:, None] * right.rotation[:, ::2])


def test_a_real_grip_and_a_real_wrist_joint_both_give_the_hand_frame(shared):
    def pose(columns):
        matrix = np.reshape(columns, (4, 4)).T
        return Pose(matrix[:3, 3].copy(), matrix[:3, :3].copy())

    grips, joints = load_device("webxr"), load_device("webxr_hands")
    for hand in json.loads((shared / "data/real/hands_webxr/hand_poses.json").read_text()).values():
        at = {name: pose(joint["matrix_column_major"]) for name, joint in hand["joints"].items()}
        wrist, middle = (
            grips.points_to_ros_axes(at[name].position)
            for name in ("wrist", "middle-finger-phalanx-proximal")
        )
        grip = pose(hand["grip_matrix_column_major"])
        assert 0.07 < np.linalg.norm(grip.position - at["wrist"].position) < 0.09
        for frame in grips.to_canonical("left", grip), joints.to_canonical("left", at["wrist"]):
            assert np.linalg.norm(frame.position - wrist) < 0.003
            assert frame.unapply(middle) == pytest.approx((0.096, 0, 0), abs=0.003)


@pytest.mark.parametrize("name", AFRAME_RECORDINGS)
def test_real_headset_recordings_give_attached_arms_without_flips(shared, name, tmp_path):
    records = aframe_records(shared, name)
    published, _ = run_records(tmp_path, records, *ARMS_ONLY, "--set", "device=openxr")
    frames, device = frame_positions(published["/tf"]), load_device("openxr")
    sides = [side for side in ("left", "right") if f"operator/{side}_wrist" in frames]
    assert sides
    for side in sides:
        poses = [msg for _, topic, msg in records if topic == topics.TRACKER[side]]
        wrists, elbows, shoulders = (
            path_of(published, f"{side}_{joint}") for joint in ("wrist", "elbow", "shoulder")
        )
        tracked = [
            device.to_canonical(side, Pose.from_quaternion(*types.pose_numbers(msg.pose))).position
            for msg in poses
        ]
        assert len(elbows) == len(poses)
        assert np.isfinite([wrists, elbows, shoulders]).all()
        assert np.percentile(np.linalg.norm(wrists - tracked, axis=1), 90) < 1e-3
        assert np.linalg.norm(wrists - path_of(published, f"{side}_hand"), axis=1).max() < 1e-3
        for bone in elbows - shoulders, wrists - elbows:
            assert np.linalg.norm(bone, axis=1) == pytest.approx(0.3, abs=0.12)
        elbow_steps, wrist_steps = (
            np.linalg.norm(np.diff(x, axis=0), axis=1) for x in (elbows, wrists)
        )
        steady = np.diff([*map(stamp_of, poses)]) < 5e7
        assert (elbow_steps - wrist_steps)[steady].max() < 0.06


def test_a_users_preset_builds_on_a_shipped_one(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("version: 1\nbased_on: unity\nunit: cm\nhead: {origin: [0, -0.1, 0]}\n")
    head = load_device(path).to_canonical("head", Pose(np.array([0, 170.0, 50]), IDENTITY.rotation))
    assert head.position == pytest.approx((0.5, 0, 1.6))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("unit: cm", "version: 1"),
        ("version: 1\nunit: inch", "unit must be"),
        ("version: 1\nlfet: {}", "did you mean 'left'"),
        ("version: 1\nbased_on: unty", "did you mean 'unity'"),
        ("version: 1\nworld: {up: y}", "right angles"),
        ("version: 1\nleft: {x: z}", "right angles"),
        ("version: 1\nleft: {origin: [0, .nan, 0]}", "left.origin"),
        ("version: 1\nleft: {origin: [0, 8, 0]}", "metres"),
        ("version: 1\nhead: {x: [0, 0, 0]}", "zero"),
        ("- 1", "mapping"),
        ("version: !!python/object/apply:os.getpid []", "not valid YAML"),
        ("#" * 70_000, "larger than"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_preset_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(SettingError, match=cause):
        load_device(path)


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(SettingError, match="did you mean 'openxr'"):
        load_device("opnxr")
