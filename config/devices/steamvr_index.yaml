# The grip in the raw pose is SteamVR's `openxr_grip` for the left controller: at (0, -0.015, 0.13),
# turned by (15.392, -2.071, 0.303) degrees about x, y and z. From there on as `openxr`.
version: 1
description: SteamVR's axes; the raw poses of Index controllers
world: {forward: -z, left: -x, up: y}
left: {origin: [-0.0369, 0.0473, 0.1478], x: [0.033, -0.96, -0.282], z: [-0.996, -0.055, 0.069]}
right: {origin: [0.0369, 0.0473, 0.1478], x: [-0.033, -0.96, -0.282], z: [0.996, -0.055, 0.069]}
