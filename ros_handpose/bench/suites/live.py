"""From a tracker pose to the final joint states over DDS, beside a bare rclpy echo."""

import importlib.util
import subprocess
from contextlib import AbstractContextManager

from ros_handpose.bench import scenario
from ros_handpose.bench.report import Report, Timing, resident_mb
from ros_handpose.nodes.graph import COMPOSED, SEPARATE, Graph, running_graph

SECONDS = 30.0
CAMERA_START = 5.0


def measure() -> Report:
    report = Report()
    if importlib.util.find_spec("rclpy") is None:
        report.notes.append("no live_over_echo: ROS 2 is missing; source it, or `make install`")
        return report
    from ros_handpose.bench.live import RATE, local_operator, python_process

    def timed(name: str) -> Timing:
        latencies = operator.drive(SECONDS)
        report.figures[f"{name}_answered_share"] = len(latencies) / round(SECONDS * RATE)
        report.timings[name] = Timing.of(latencies)
        return report.timings[name]

    with local_operator() as operator, python_process("-m", "ros_handpose.nodes.echo"):
        operator.take_hold()
        echo = timed("live_echo")
    with local_operator() as operator, _nodes(SEPARATE):
        operator.take_hold()
        report.add_ratio("live_separate_over_echo", timed("live_separate"), echo)
    with local_operator() as operator, _nodes(COMPOSED) as graph:
        operator.take_hold()
        report.add_ratio("live_over_echo", quiet := timed("live_composed"), echo)
        with python_process("-m", "ros_handpose.bench.camera"):
            operator.drive(CAMERA_START)
            report.add_ratio("live_clouds_over_none", timed("live_composed_with_clouds"), quiet)
            report.figures["live_clouds_used_hz"] = (operator.clouds[-1] - operator.clouds[-9]) / 8
        for name, process in graph.processes.items():
            report.figures[f"memory_{name}_mb"] = resident_mb(process.pid)
    return report


def _nodes(names: tuple[str, ...]) -> AbstractContextManager[Graph]:
    return running_graph(names, scenario.robot_settings(), log=subprocess.DEVNULL)
