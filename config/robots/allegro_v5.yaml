# Checked against Wonikrobotics-git/allegro_hand_ros2_v5 at 2a6de97: allegro_node_grasp.cpp reads
# positions by place. Use the V5's own URDF, since its thumb differs from the V4's.
version: 1
description: Wonik Allegro Hand V5
driver:
  topic: allegroHand/joint_cmd
  type: JointState
  rate: 100
  state_topic: allegroHand_0/joint_states  # as its launch file renames it, for NUM:=0
  joints:
    - {joint: index.1, name: joint_0_0}
    - {joint: index.2, name: joint_1_0}
    - {joint: index.3, name: joint_2_0}
    - {joint: index.4, name: joint_3_0}
    - {joint: middle.1, name: joint_4_0}
    - {joint: middle.2, name: joint_5_0}
    - {joint: middle.3, name: joint_6_0}
    - {joint: middle.4, name: joint_7_0}
    - {joint: ring.1, name: joint_8_0}
    - {joint: ring.2, name: joint_9_0}
    - {joint: ring.3, name: joint_10_0}
    - {joint: ring.4, name: joint_11_0}
    - {joint: thumb.1, name: joint_12_0}
    - {joint: thumb.2, name: joint_13_0}
    - {joint: thumb.3, name: joint_14_0}
    - {joint: thumb.4, name: joint_15_0}
