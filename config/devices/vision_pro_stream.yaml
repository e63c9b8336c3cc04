version: 1
description: Vision Pro through avp_stream, with z up and y forward
based_on: vision_pro
world: {forward: y, left: -x, up: z}
