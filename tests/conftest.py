from pathlib import Path

import pytest
from hypothesis import settings

from tests.runs.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent


@pytest.fixture(scope="session")
def reference():
    """The folder of independently computed right answers."""
    return TESTS / "reference"


@pytest.fixture(scope="session")
def published():
    """The points of the published figures: third-party data that is not in the repository."""
    folder = TESTS.parents[1] / "shared" / "published"
    if not folder.is_dir():
        pytest.skip("the published points are not here")
    return folder


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")
