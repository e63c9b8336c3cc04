# Checked against unitreerobotics/xr_teleoperate at d1510db: in robot_hand_unitree.py the two sides
# list their fingers in different orders.
version: 1
description: Unitree Dex3-1
driver:
  topic: dex3/{side}/command
  type: JointState
  rate: 100
  state_topic: dex3/{side}/joint_states
  adapter: >-
    Copy the positions, in order, into Unitree's hand command on the DDS topic rt/dex3/{side}/cmd,
    with gains of your own. Copy rt/dex3/{side}/state back as a JointState with no names.
left:
  driver:
    joints: [thumb.1, thumb.2, thumb.3, middle.1, middle.2, index.1, index.2]
right:
  driver:
    joints: [thumb.1, thumb.2, thumb.3, index.1, index.2, middle.1, middle.2]
