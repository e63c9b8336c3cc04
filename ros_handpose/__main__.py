"""`python -m ros_handpose` is the `handpose` command."""

import sys

from ros_handpose.cli.main import main

sys.exit(main())
