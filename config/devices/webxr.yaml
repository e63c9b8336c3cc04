version: 1
description: WebXR's axes; the controllers' grip spaces
based_on: openxr
