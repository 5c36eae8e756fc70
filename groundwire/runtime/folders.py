"""Where Groundwire keeps what it can make again: the cache, indexes and exported models."""

from pathlib import Path

from platformdirs import user_cache_path


def data_folder() -> Path:
    return user_cache_path("groundwire")


def models_folder() -> Path:
    return data_folder() / "models"
