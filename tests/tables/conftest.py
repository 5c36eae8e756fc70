import pytest

from tests.tables.desk import Desk
from tests.tables.office import Office


@pytest.fixture
def office(world):
    return Office(world)


@pytest.fixture(params=["csv", "xlsx"])
def desk(world, request):
    return Desk(world, request.param)


@pytest.fixture
def csv_desk(world):
    return Desk(world, "csv")


@pytest.fixture
def book_desk(world):
    return Desk(world, "xlsx")
