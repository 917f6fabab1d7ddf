import os
import shutil

import pytest


@pytest.fixture
def program():
    """Finds a program that some tests need. CI must have them all."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
        return path

    return find
