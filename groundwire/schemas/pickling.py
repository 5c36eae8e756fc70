"""Pickle finds a class by its name, and no module has one called `Cited[int]`."""

import copyreg
from operator import getitem
from typing import Any

from pydantic._internal._model_construction import ModelMetaclass


class PicklableGeneric(ModelMetaclass):
    """The metaclass of a generic model that is pickled as its origin and its arguments."""


def _reduce(model: Any) -> Any:
    generic = model.__pydantic_generic_metadata__
    if generic["origin"] is None:
        return model.__qualname__
    return getitem, (generic["origin"], generic["args"])


copyreg.pickle(PicklableGeneric, _reduce)
