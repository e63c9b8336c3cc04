version: 1
description: ROS axes; the head between the eyes, and each hand at its wrist joint
