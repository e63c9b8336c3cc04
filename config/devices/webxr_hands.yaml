version: 1
description: WebXR's axes; the wrist joints of tracked hands
based_on: openxr_hands
