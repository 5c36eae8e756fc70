import pytest

from tests.batch.office import Office


@pytest.fixture
def office(world):
    return Office(world)
