# A joint has -z along the bone and y out of the back of the hand. The small turn from there to
# the knuckles is that of the hand in Meta's immersive-web-emulation-runtime.
version: 1
description: OpenXR's axes; the wrist joints of tracked hands
world: {forward: -z, left: -x, up: y}
left: {x: [0.018, -0.027, -1], z: [-0.117, 0.993, -0.029]}
right: {x: [-0.018, -0.027, -1], z: [0.117, 0.993, -0.029]}
