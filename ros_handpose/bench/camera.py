"""A process that publishes 640×480 clouds of the scenario's table at 30 Hz."""

import numpy as np

from ros_handpose.bench import scenario
from ros_handpose.messages import topics, types
from ros_handpose.nodes.process import ros_port

RATE = 30


def main() -> None:
    points = scenario.table_cloud()
    rows = np.c_[points, np.zeros(len(points))]
    data = types.serialize(types.point_cloud(0, "world", rows, ("x", "y", "z", "rgb")))
    with ros_port("camera") as port:
        port.advertise(topics.SCENE_POINTS, depth=2)
        port.every(1 / RATE, lambda: port.publish(topics.SCENE_POINTS, data))
        port.loop.run()


if __name__ == "__main__":
    main()
