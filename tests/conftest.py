import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of third-party scenes, which is not part of the project."""
    folder = os.environ.get("SHADOWLAB_TEST_DATA")
    if not folder:
        pytest.skip("SHADOWLAB_TEST_DATA is not set")
    return Path(folder)
