"""Each node is killed in mid-grasp, and started again."""

import numpy as np
import pytest
from support.bags import frame_positions, stamp_of
from support.live import Grasper, live_nodes

from ros_handpose.geometry.pose import IDENTITY
from ros_handpose.messages import topics, types
from ros_handpose.messages.topics import Topic
from ros_handpose.nodes.graph import SEPARATE


@pytest.fixture(scope="module")
def grasper():
    with live_nodes(SEPARATE, Grasper.SETTINGS) as probe:
        yield Grasper(probe)


@pytest.fixture
def grasping(grasper):
    grasper.probe.graph.start(grasper.probe.graph.ended())  # after a test that failed midway
    grasper.grasp()
    grasper.engage()
    return grasper


def kill(grasper, name):
    process = grasper.probe.graph.processes[name]
    process.kill()
    process.wait()


@pytest.mark.parametrize("name", ["intent", "contact"])
def test_the_robot_holds_while_the_fingers_are_away_and_after(grasping, name):
    before = grasping.commands[-1].position
    kill(grasping, name)
    kept = grasping.assert_holds(grasping.move)
    assert np.abs(kept - before).max() < 0.3
    grasping.probe.graph.start([name])
    grasping.grasp()  # so the new node has got the scene, which was sent before it began
    assert grasping.assert_holds(grasping.move) == pytest.approx(kept)


def test_the_grasp_goes_on_without_the_arm_and_the_scene(grasping):
    for name in "arm", "scene":
        kill(grasping, name)
    grasping.grasp()
    frames = grasping.probe.listen(topics.TF)
    grasping.probe.graph.start(["arm", "scene"])
    grasping.until(lambda: "operator/right_elbow" in frame_positions(frames[-2:]))
    grasping.until(lambda: grasping.probe.rows("/scene").get("known objects") == "3")
    grasping.probe.settle(["scene"])
    grasping.grasp()


def test_a_new_robot_node_sends_nothing_until_it_is_engaged(grasping):
    kill(grasping, "robot")
    grasping.probe.graph.start(["robot"])
    grasping.until(lambda: grasping.in_state("disengaged"))
    grasping.probe.wait(0.5, grasping.move)
    shown, count = grasping.probe.listen(topics.ROBOT_JOINT_STATES["right"]), len(grasping.commands)
    grasping.until(lambda: len(shown) > 20)
    assert len(grasping.commands) == count


def test_simulated_time_that_pauses_and_resumes():
    with live_nodes(["arm"], {}, ["-p", "use_sim_time:=true"]) as probe:
        frames, clock = probe.listen(topics.TF), Topic("/clock", "rosgraph_msgs/msg/Clock")

        def at(seconds):
            def send():
                time = types.header(seconds * 10**9, "").stamp
                probe.send(clock, types.message("rosgraph_msgs/Clock", clock=time))
                probe.send(topics.TRACKER["head"], types.pose_stamped(0, "", IDENTITY))

            return send

        for seconds in 100, 101:
            probe.until(
                lambda s=seconds: sum(stamp_of(m.transforms[0]) // 10**9 == s for m in frames) > 20,
                at(seconds),
            )
        stamps = [stamp_of(msg.transforms[0]) for msg in frames[-20:]]
        assert len({*stamps}) == 20
        assert probe.until(lambda: probe.rows("arm tracking"))["head"] != "lost"
