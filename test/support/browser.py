import importlib.util

import pytest

from ros_handpose.viewer.export import find_browser

needs_browser = pytest.mark.skipif(
    not (find_browser() and all(map(importlib.util.find_spec, ("playwright", "PIL", "av")))),
    reason="needs Chromium on the PATH, and the `export` extra",
)
