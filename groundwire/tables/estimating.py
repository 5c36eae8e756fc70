"""What a run would spend on the rows that are left, with no call made."""

from collections.abc import Mapping, Sequence
from typing import Any

from groundwire.errors import InputError, SearchError
from groundwire.graph.estimating import Estimate, estimate, total
from groundwire.run import prepare_run
from groundwire.runtime.events import warn
from groundwire.runtime.threads import in_thread
from groundwire.schemas.settings import load_settings
from groundwire.tables.asking import Asker, about_one_document
from groundwire.tables.requests import Request
from groundwire.tables.runner import OnProgress


async def estimate_rows(
    requests: Sequence[Request],
    asker: Asker,
    settings: Mapping[str, Any],
    resources: Mapping[str, Any],
    on_progress: OnProgress | None,
) -> Estimate:
    estimates = []
    for done, request in enumerate(requests, 1):
        own = load_settings(**{**settings, **({"docs": request.docs} if request.docs else {})})
        schema, extracting = asker.schema_for(request), request.question is None
        try:
            run = await in_thread(prepare_run, own, schema, resources, extracting)
            estimates.append(await estimate(request.question or "", run))
        except (InputError, SearchError) as error:
            if not request.docs:
                raise
            warn(
                f"A row is left out of the estimate. {about_one_document(str(error), request.docs)}"
            )
        if on_progress:
            on_progress(done, len(requests))
    return total(estimates)
