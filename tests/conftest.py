import shutil

import pytest
from hypothesis import settings
from support import SMALL

from timeprobe.generators import generate

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("small") / "release", config=SMALL)


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """The default events and core splits, with few nows in deictic/full."""
    return generate(tmp_path_factory.mktemp("large") / "release", config={"deictic": {"nows": 20}})


@pytest.fixture
def copy(release, tmp_path):
    """A release that a test may damage."""
    return shutil.copytree(release.path, tmp_path / "copy")
