from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
LIVE = ("nodes/", "viewer/test_headset.py", "demo/test_command.py")


@pytest.fixture(scope="session")
def shared():
    """The folder of real captures, clouds and robot hands that sits beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the captures in ../shared/data, which are not part of the project")
    return SHARED


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.relative_to(Path(__file__).parent).as_posix().startswith(LIVE):
            item.add_marker("live")
