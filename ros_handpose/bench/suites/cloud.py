"""A 640×480 cloud, from its message to a scene that answers queries, beside deserializing it."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ros_handpose.bags.first_cloud import first_cloud
from ros_handpose.bench import peer
from ros_handpose.bench.report import Report, Timing
from ros_handpose.geometry.pose import Pose
from ros_handpose.hand.human import JOINT_COUNT, human_hand
from ros_handpose.messages import types
from ros_handpose.messages.clouds import cloud_points
from ros_handpose.messages.topics import SCENE_POINTS
from ros_handpose.scene.cloud import Cloud
from ros_handpose.scene.clouds.rendering import noisy, rendered
from ros_handpose.scene.clouds.sample_scene import CAMERA, table_top, warm_up
from ros_handpose.scene.field import pack
from ros_handpose.scene.settings import SceneSettings
from ros_handpose.scene.stage import SceneStage
from ros_handpose.tracking.samples import SECOND

WIDTH, HEIGHT, POINT_STEP = 640, 480, 32  # as a Kinect's driver sends them
RATE, FRAMES = 30, 90
REAL = {
    "cloud_real_cartons": "clouds_pcl/milk_cartoon_all_small_clorox.pcd",
    "cloud_real_mug": "clouds_pcl/table_scene_mug_stereo_textured.pcd",
    "cloud_real_can": "bag_moveit/perception_tutorial.bag",
}

Deserialize = Callable[[bytes, str], Any]


def measure() -> Report:
    report, random = Report(), np.random.default_rng(0)
    try:
        from ros_handpose.nodes.deserialize import deserialize
    except ImportError:
        report.notes.append("clouds: not measured, since rclpy is missing")
        return report
    warm_up()
    views = [rendered(table_top(0.005 * k), CAMERA, (WIDTH, HEIGHT)) for k in range(4)]
    there_and_back = [noisy(views[k], 0, random) for k in (0, 1, 2, 3, 2, 1)]
    cases = {
        "cloud": [noisy(views[0], 0, random) for _ in range(6)],
        "cloud_moving": there_and_back,
        **{name: [noisy(cloud, 0, random, 0.001) for _ in range(6)] for name, cloud in _real()},
    }
    if len(cases) == 2:
        report.notes.append("without real clouds: --data has no real/")
    for name, clouds in cases.items():
        _add(report, name, clouds, deserialize, (k * SECOND // RATE for k in range(FRAMES)))
    # After a gap nothing is remembered, so every solid is made anew.
    _add(report, "cloud_first", cases["cloud"], deserialize, (2 * k * SECOND for k in range(12)))
    return report


def _add(
    report: Report, name: str, clouds: list[Cloud], deserialize: Deserialize, times: Iterable[int]
) -> None:
    """Both are timed on each cloud in turn, with a hand over the table. The first doesn't count."""
    stage, messages = SceneStage(SceneSettings()), [_serialized(cloud) for cloud in clouds]
    hand = human_hand("right").keypoints_at(
        np.zeros(JOINT_COUNT), Pose.from_quaternion((-0.3, 0, 0.3))
    )
    theirs, ours = [], []
    for k, elapsed in enumerate(times):
        stage.observe_hand("right", SECOND + elapsed, hand, {})
        start = time.perf_counter()
        msg = deserialize(messages[k % len(messages)], SCENE_POINTS.kind)
        middle = time.perf_counter()
        stage.update_cloud(replace(clouds[0], stamp=SECOND + elapsed, points=cloud_points(msg)))
        pack(stage.scene)
        ours.append(time.perf_counter() - middle)
        theirs.append(middle - start)
        del msg
    report.timings[name], yardstick = Timing.of(ours[1:]), Timing.of(theirs[1:])
    report.timings.setdefault("cloud_deserialize", yardstick)
    report.add_ratio(f"{name}_over_deserialize", report.timings[name], yardstick)


def _serialized(cloud: Cloud) -> bytes:
    rows = np.zeros((WIDTH * HEIGHT, POINT_STEP // 4), np.float32)
    rows[:, :3] = cloud.points
    msg = types.point_cloud(SECOND, cloud.source, rows)
    msg.height, msg.width, msg.point_step, msg.row_step = (
        HEIGHT,
        WIDTH,
        POINT_STEP,
        WIDTH * POINT_STEP,
    )
    return types.serialize(msg)


def _real() -> Iterator[tuple[str, Cloud]]:
    folder = peer.data_dir()
    for name, file in REAL.items():
        if folder and (path := folder / "real" / file).is_file():
            yield name, first_cloud(path)
