import pytest

from tests.support.personas import Personas, playing


@pytest.fixture(autouse=True)
def script(model):
    model.script = playing()


@pytest.fixture
def personas(serve):
    return Personas(serve())
