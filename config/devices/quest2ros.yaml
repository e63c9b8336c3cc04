# A nominal mount: the pose is taken to point along the controller's ray, with the grip 4 cm
# behind it, 3 cm below, and pitched up by 60 degrees.
version: 1
description: Quest2ROS and Quest2ROS2; Touch controllers in ROS's axes
left: {origin: [-0.0973, 0.0365, 0.0008], x: [0.875, -0.027, -0.484], z: [-0.033, 0.993, -0.116]}
right: {origin: [-0.0973, -0.0365, 0.0008], x: [0.875, 0.027, -0.484], z: [-0.033, -0.993, -0.116]}
