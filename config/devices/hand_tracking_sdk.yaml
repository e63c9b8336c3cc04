version: 1
description: hand-tracking-sdk-ros2; wrist joints in ROS's axes
left: {x: [1, -0.018, -0.027], z: [0.029, 0.117, 0.993]}
right: {x: [1, 0.018, -0.027], z: [0.029, -0.117, 0.993]}
