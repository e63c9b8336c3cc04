version: 1
description: Unity's left-handed axes; the wrist joints of XR Hands
world: {forward: z, left: -x, up: y}
left: {x: [0.018, -0.027, 1], z: [-0.117, 0.993, 0.029]}
right: {x: [-0.018, -0.027, 1], z: [0.117, 0.993, 0.029]}
