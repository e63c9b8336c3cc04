# Devices are taken to keep SteamVR's own axes, with the mount of `steamvr_trackers`.
version: 1
description: libsurvive's z-up world; a headset, and a Vive tracker on the back of each hand
head: {x: -z, z: y}
left: {origin: [0, -0.05, 0.025], x: y, z: -z}
right: {origin: [0, -0.05, 0.025], x: y, z: -z}
