# The hand anchors' axes are those that VisionProTeleop's README draws.
version: 1
description: ARKit's axes; the device anchor and the hand anchors
world: {forward: -z, left: -x, up: y}
left: {x: x, z: -y}
right: {x: -x, z: y}
