# A nominal mount: the tracker's z points into the hand and its y toward the fingers, 5 cm from
# the wrist. For another strap, copy this file and edit it.
version: 1
description: SteamVR's axes; a headset, and a Vive tracker on the back of each hand
world: {forward: -z, left: -x, up: y}
left: {origin: [0, -0.05, 0.025], x: y, z: -z}
right: {origin: [0, -0.05, 0.025], x: y, z: -z}
