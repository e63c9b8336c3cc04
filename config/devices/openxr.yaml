# The wrist in the grip frame is the mean of the three left-hand poses in Meta's
# immersive-web-emulation-runtime, mirrored for the right.
version: 1
description: OpenXR's axes; the controllers' grip poses
world: {forward: -z, left: -x, up: y}
left: {origin: [-0.0365, 0.065, 0.002], x: [0.027, -1, -0.018], z: [-0.993, -0.029, 0.117]}
right: {origin: [0.0365, 0.065, 0.002], x: [-0.027, -1, -0.018], z: [0.993, -0.029, 0.117]}
