from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real captures, clouds and robot hands that sits beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the captures in ../shared/data, which are not part of the project")
    return SHARED
