# The grip is taken to be at (0, 0.003, 0.097) in the raw pose, turned by 5 degrees about x: the
# `handgrip` that OpenComposite uses. From there on as `openxr`.
version: 1
description: SteamVR's axes; the raw poses of Vive wands
world: {forward: -z, left: -x, up: y}
left: {origin: [-0.0365, 0.0676, 0.1047], x: [0.027, -0.995, -0.106], z: [-0.993, -0.039, 0.114]}
right: {origin: [0.0365, 0.0676, 0.1047], x: [-0.027, -0.995, -0.106], z: [0.993, -0.039, 0.114]}
