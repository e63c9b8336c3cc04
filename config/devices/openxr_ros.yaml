version: 1
description: grip poses that a bridge has turned to ROS's axes, as Unity's ROS-TCP-Connector does
left: {origin: [-0.002, 0.0365, 0.065], x: [0.018, -0.027, -1], z: [-0.117, 0.993, -0.029]}
right: {origin: [-0.002, -0.0365, 0.065], x: [0.018, 0.027, -1], z: [-0.117, -0.993, -0.029]}
