"""A reply that code has put together, held to the same checks as one that a model streams."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace

from groundwire.generation.job import Job
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.schemas.drafts import Draft


async def recite(reply: str, job: Job) -> Draft:
    # As a last try, since saying the same again would not help.
    settings = job.settings.model_copy(update={"retries": 0})
    return await replace(job, chat=_Recital(reply), settings=settings).attempt([], [])


@dataclass(frozen=True)
class _Recital:
    reply: str
    embedded = False

    async def stream(self, request: ChatRequest, meter: Meter) -> AsyncGenerator[bytes, None]:
        yield self.reply.encode(errors="replace")
