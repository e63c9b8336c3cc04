# The grip in the raw pose is SteamVR's `openxr_grip` for the left controller: at (0.007, -0.0018, 0.1019),
# turned by (20.6, 0, 0) degrees about x, y and z. From there on as `openxr`.
version: 1
description: SteamVR's axes; the raw poses of Touch controllers
world: {forward: -z, left: -x, up: y}
left: {origin: [-0.0295, 0.0583, 0.1266], x: [0.027, -0.93, -0.369], z: [-0.993, -0.068, 0.099]}
right: {origin: [0.0295, 0.0583, 0.1266], x: [-0.027, -0.93, -0.369], z: [0.993, -0.068, 0.099]}
