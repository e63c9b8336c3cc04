"""`handpose import csv`."""

import numpy as np
import pytest
from support.bags import handpose, read_bag, stamp_of

from ros_handpose.bags.logs.poses import EPOCH
from ros_handpose.messages import types

TIMES = np.array([0.0, 0.0125, 0.025, 0.0375])
POSES = np.array([[0.25 + t, -0.125, 1.5, 0.1, -0.7, 0.5, 0.5] for t in TIMES])
HEADER = "time,x,y,z,qx,qy,qz,qw"


def log(header=HEADER, separator=",", cell=str, times=TIMES, poses=POSES, newline="\n"):
    rows = [
        separator.join(cell(value) for value in (t, *pose))
        for t, pose in zip(times, poses, strict=True)
    ]
    return newline.join([header.replace(",", separator), *rows, ""])


def comma(value):
    return str(value).replace(".", ",")


def imported(tmp_path, text, *words, name="head.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return handpose("import", tmp_path / name, "-o", tmp_path / "bag", *words)


def rows_of(messages):
    return np.array(
        [
            [(stamp_of(m) - EPOCH) / 1e9, *np.concatenate(types.pose_numbers(m.pose))]
            for m in messages
        ]
    )


W_FIRST = POSES[:, [0, 1, 2, 6, 3, 4, 5]]
ROS_ECHO = "%time," + ",".join(
    f"field.pose.{part}.{axis}"
    for part, axes in (("position", "xyz"), ("orientation", "xyzw"))
    for axis in axes
)
DIALECTS = {
    "plain": [log()],
    "tabs": [log(separator="\t")],
    "bars and CRLF": [log(separator="|", newline="\r\n")],
    "TUM": [log("# timestamp,tx,ty,tz,qx,qy,qz,qw".replace("# ", "#"), "  ")],
    "decimal commas": [log(separator=";", cell=comma)],
    "quoted decimal commas": [log(cell=lambda value: f'"{comma(value)}"')],
    "title and empty rows": ["Session 4, room B\n,,\n\n" + log(newline="\n\n,,,,\n") + "Rows: 4\n"],
    "capitals": [log("TIMESTAMP,POSX,POSY,POSZ,ROTX,ROTY,ROTZ,ROTW")],
    "camel case": [log("Time,HeadPosX,HeadPosY,HeadPosZ,HeadRotX,HeadRotY,HeadRotZ,HeadRotW")],
    "milliseconds": [log(times=TIMES * 1e3)],
    "microseconds with thousands": [log(separator=";", times=TIMES * 1e6, cell="{:,}".format)],
    "rostopic echo": [log(ROS_ECHO, times=[EPOCH + round(t * 1e9) for t in TIMES])],
    "dates": [log(times=[f"2023-11-14T22:13:20.{round(t * 1e6):06}Z" for t in TIMES])],
    "w first": [log("t,px,py,pz,qw,qx,qy,qz", poses=W_FIRST)],
    "numbered": [log("t,x,y,z,q0,q1,q2,q3", poses=W_FIRST), "--quaternion=wxyz"],
    "millimetres": [
        log("t (s),x [mm],y [mm],z [mm],qx,qy,qz,qw", poses=POSES * [*[1e3] * 3, 1, 1, 1, 1])
    ],
    "no header": [log(""), f"--columns={HEADER}"],
    "no time": [log(HEADER.replace("time", "frame"), times=range(4)), "--rate=80"],
    "UTF-16": [log(separator="\t").encode("utf-16")],
    "a mark of byte order and typeset minus signs": [log().replace("-", "−").encode("utf-8-sig")],
    "out of order": [log(times=TIMES[::-1], poses=POSES[::-1])],
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_gives_the_same_poses(tmp_path, dialect):
    outcome = imported(tmp_path, *DIALECTS[dialect])
    assert outcome.status == 0, outcome
    assert rows_of(read_bag(tmp_path / "bag")["/tracker/head"]) == pytest.approx(
        np.c_[TIMES, POSES]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (log("t,x,y,z,q0,q1,q2,q3"), "--quaternion"),
        (log(times=range(4)), "--time-unit"),
        (log(times=[0, 500, 1000, 1500.5][:1], poses=POSES[:1]), "--time-unit"),
        (log(HEADER.replace("time", "frame")), "--rate"),
        (log(""), "--columns"),
        (log("t,x,y,z,roll,pitch,yaw,speed"), "--columns"),
        (log(cell=comma), "decimal commas need"),
        ("t (s);x;y;z;qx;qy;qz;qw\n0;1,250;0;0;0;0;0;1\n", "--decimal"),
        (log().replace("0.275", "0.2x5"), "line 4: '0.2x5' under 'x'"),
        (log(poses=0 * POSES), "no row has a valid pose"),
        (b"PK\x03\x04", "save it as CSV"),
        ("", "no header"),
    ],
    ids=lambda value: repr(value[-14:]),
)
def test_what_is_ambiguous_or_wrong_names_the_cause(tmp_path, text, cause):
    assert cause in imported(tmp_path, text).refusal()
    assert not (tmp_path / "bag").exists()


def test_whose_pose_it_is(tmp_path):
    assert "--tracker" in imported(tmp_path, log(), name="a.csv").refusal()
    labels = ["HMD", "LeftHand", "lighthouse", "right controller"]
    lines = zip(["device", *labels], log().splitlines(), ["trigger", *"0101"], strict=True)
    assert imported(tmp_path, "\n".join(map(",".join, lines)), name="a.csv").status == 0
    bag = read_bag(tmp_path / "bag")
    assert rows_of(bag["/tracker/right_hand"]) == pytest.approx(np.c_[TIMES, POSES][3:])
    assert [msg.data for msg in bag["/tracker/left_hand/grip"]] == [1]
    assert sum(map(len, bag.values())) == 5


def test_real_logs(shared, tmp_path):
    unity = shared / "data/real/vr_quest_head/calib_unity.csv"
    assert handpose("import", "csv", unity, "-o", tmp_path / "a", "--tracker=head").status == 0
    expected = np.loadtxt(unity, delimiter=",", skiprows=1, quotechar='"')
    expected[:, 4:] *= np.sign(expected[:, 7:])
    assert rows_of(read_bag(tmp_path / "a")["/tracker/head"]) == pytest.approx(expected, abs=1e-4)

    aria = shared / "data/real/hands_aria/hand_tracking_results_v2.csv"
    assert handpose("import", "csv", aria, "-o", tmp_path / "b").status == 0
    table = np.genfromtxt(aria, delimiter=",", names=True)
    seen = table[table["left_tracking_confidence"] > 0]
    got = rows_of(read_bag(tmp_path / "b")["/tracker/left_hand"])
    assert got[:, 0] == pytest.approx(seen["tracking_timestamp_us"] / 1e6)
    assert got[:, 2] == pytest.approx(seen["ty_left_device_wrist"])
