"""Putting live resources into a built object."""

import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any

from groundwire.errors import ResourceError
from groundwire.runtime.loop import on_callers_thread
from groundwire.schemas.resources import Vacancy, vacancies


async def fill(output: Any, resources: Mapping[str, Any]) -> None:
    # Listed first, so that the search never wanders into a resource that was just put in.
    for vacancy in list(vacancies(output) if resources else ()):
        vacancy.fill(await _instance(vacancy, resources[vacancy.slot.name]))


async def _instance(vacancy: Vacancy, source: Any) -> Any:
    if vacancy.slot.key is None:
        return source
    if vacancy.key is None:
        return None
    if isinstance(source, Mapping):
        return source[vacancy.keys_in(source)[0]]
    try:
        found = await on_callers_thread(partial(source, vacancy.key))
        return await found if inspect.isawaitable(found) else found
    except Exception as error:
        raise ResourceError(
            f"The resource {vacancy.slot.name!r} raised {type(error).__name__} "
            f"for {vacancy.slot.key}={vacancy.key!r}."
        ) from error
