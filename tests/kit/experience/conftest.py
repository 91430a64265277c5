import pytest

from backburn.kit.experience import record
from tests.kit.experience.worlds import Works, careful


@pytest.fixture(scope="session")
def careful_log():
    return record(Works(), careful, episodes=2000)
