import pytest

from groundwire.runtime.folders import models_folder
from tests.standins.decoder import save_tiny_decoder


@pytest.fixture
def own_models(isolated):
    """What a test converts or stores stays out of the folder that tests share."""
    models_folder().unlink()
    return models_folder()


@pytest.fixture
def tiny_model(tmp_path, own_models):
    return save_tiny_decoder(tmp_path / "tiny")
