import numpy as np
import pytest
from support.clouds import TABLE, Watched, carton, flat_hand, loose, thing, view

from ros_handpose.errors import InputError, SettingError
from ros_handpose.scene.cloud import Cloud
from ros_handpose.scene.objects import AddObject, DeleteObjects
from ros_handpose.scene.settings import SceneSettings
from ros_handpose.scene.shapes import sphere
from ros_handpose.scene.stage import SceneStage
from ros_handpose.tracking.samples import SECOND

BALL = thing(sphere(0.07), (0, 0.2, 0.035))


def known(*objects):
    return [AddObject(item.key, item.shape, item.pose) for item in objects]


@pytest.mark.parametrize("cloud_first", [False, True])
def test_known_objects_are_not_doubled_by_their_points(cloud_first):
    watched = Watched()
    watched.show(TABLE, carton(), BALL, times=int(cloud_first))
    watched.stage.update_objects(watched.stamp, known(TABLE, carton()))
    watched.show(TABLE, carton(), BALL)
    table, box, ball = watched.objects
    assert (table.key, box.key) == (TABLE.key, carton().key) and ball.key[0] == "cloud"


def test_deleting_known_objects_leaves_what_clouds_show():
    watched = Watched()
    watched.stage.update_objects(SECOND, known(BALL))
    watched.show(TABLE, carton())
    watched.stage.update_objects(watched.stamp, [DeleteObjects()])
    assert [item.key[0] for item in watched.objects] == ["static", "cloud"]


@pytest.mark.parametrize("jump", [2 * SECOND, -SECOND // 2], ids=["a gap", "a looping bag"])
def test_clouds_are_forgotten_after_a_break_in_time(jump):
    watched = Watched()
    (first,) = watched.show(TABLE, carton())
    assert not watched.stage.scene.at(watched.stamp + SECOND).objects
    watched.stamp += jump
    (now,) = watched.show(TABLE, carton())
    assert now.key != first.key and len(watched.stage.scene.objects) == 2


def test_the_workspace_is_a_box_and_the_reach_of_the_hands():
    (kept,) = Watched(crop_max=(9.0, 0.12, 9.0)).show(TABLE, carton(), BALL)
    assert kept.pose.position[1] == pytest.approx(0, abs=0.01)
    (kept,) = Watched(reach=0.25).show(TABLE, carton(), BALL, hand=flat_hand((0, 0.36, 0.1)))
    assert kept.pose.position[1] == pytest.approx(0.2, abs=0.01)
    with pytest.raises(SettingError, match="crop_min"):
        SceneStage(SceneSettings(crop_min=(0, 0, 1), crop_max=(1, 1, 0)))


def test_any_strides_and_type_give_the_same_scene():
    cloud = view(TABLE, carton())
    padded = np.zeros((len(cloud.points), 8), np.float32)
    padded[:, 1:4] = cloud.points
    grids = []
    for points in (cloud.points, padded[:, 1:4], np.asfortranarray(cloud.points, float)):
        stage = SceneStage(SceneSettings())
        stage.update_cloud(Cloud(SECOND, points, cloud.pose))
        grids.append(loose(stage.scene.objects)[0].shape.grid.values)
    assert np.array_equal(grids[0], grids[1]) and np.array_equal(grids[0], grids[2])
    with pytest.raises(InputError, match="shape"):
        stage.update_cloud(Cloud(SECOND, padded))


def odd_clouds(random):
    line = np.linspace(0, 1, 900)[:, None]
    yield from (np.zeros((0, 3)), np.zeros((500, 3)), np.ones((500, 3)), np.full((9, 3), np.nan))
    yield from (np.full((50, 3), np.inf), random.normal(size=(1, 3)), 1e30 * line * (1, 1, 1))
    for axis in np.eye(3):
        yield 0.3 * line * axis
        for size in (0.03, 0.2, 1.0):
            yield size * random.random((4000, 3)) * (1 - axis)
    for spread in (1e-3, 0.01, 0.05, 1.0, 1e4):
        yield random.normal(0, spread, (3000, 3))


@pytest.mark.filterwarnings("error")
def test_odd_clouds_never_give_a_number_that_is_not_finite():
    random, stage, probes = np.random.default_rng(0), SceneStage(SceneSettings()), 0
    for k, points in enumerate(odd_clouds(random)):
        for step in range(2):
            stamp = (4 * k + step) * SECOND // 10
            if k % 2:
                stage.observe_hand("right", stamp, flat_hand((0, 0, 0.2)), {})
            stage.update_cloud(Cloud(stamp, points.astype(np.float32)))
        for item in stage.scene.objects:
            values = item.shape.grid.values if item.shape.grid else item.shape.size
            assert np.isfinite(item.pose.position).all() and np.abs(values).max() < 5
            probes += 1
    assert probes > 5
