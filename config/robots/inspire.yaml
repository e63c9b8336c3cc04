# Checked against unitreerobotics/xr_teleoperate at d1510db: robot_hand_inspire.py sends
# (upper − angle) / range, so 1 is open and 0 is closed.
version: 1
description: Inspire RH56DFX, as Unitree's robots drive it
hand:
  speed: 2.0  # our choice: at the URDF's 0.5 rad/s, closing takes over three seconds
  joints:  # the ranges that 0 to 1 stands for
    little.1: {lower: 0.0, upper: 1.7}
    ring.1: {lower: 0.0, upper: 1.7}
    middle.1: {lower: 0.0, upper: 1.7}
    index.1: {lower: 0.0, upper: 1.7}
    thumb.2: {lower: 0.0, upper: 0.5}
    thumb.1: {lower: -0.1, upper: 1.3}
driver:
  topic: inspire/{side}/command
  type: Float64MultiArray
  rate: 100
  state_topic: inspire/{side}/joint_states
  adapter: >-
    Copy the six numbers into Unitree's motor list on the DDS topic rt/inspire/cmd, the right hand
    in places 0 to 5 and the left in 6 to 11. Copy rt/inspire/state back as a JointState with no
    names.
  joints:
    - {joint: little.1, scale: -0.588235, offset: 1.0}
    - {joint: ring.1, scale: -0.588235, offset: 1.0}
    - {joint: middle.1, scale: -0.588235, offset: 1.0}
    - {joint: index.1, scale: -0.588235, offset: 1.0}
    - {joint: thumb.2, scale: -2.0, offset: 1.0}
    - {joint: thumb.1, scale: -0.714285, offset: 0.928571}
