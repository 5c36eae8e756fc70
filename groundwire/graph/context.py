"""The graph's context, and the run that is made from it."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, PrivateAttr
from pydantic.json_schema import SkipJsonSchema

from groundwire.backends import Backends
from groundwire.errors import SettingsError
from groundwire.generation.target import target_for
from groundwire.nodes.run import Run
from groundwire.schemas.settings import Live, Settings, load_settings

_LIMITS = (
    "retries",
    "timeout",
    "stall_timeout",
    "max_tokens",
    "context_tokens",
    "subquestions",
    "hops",
    "top_n",
)


class Context(Settings):
    """Settings for one run. What is left out comes from the environment."""

    output_schema: Live | dict[str, Any] | None = Field(
        None, description="A JSON Schema for the answer. With none, the answer is prose."
    )
    resources: SkipJsonSchema[Any] = Field(None, repr=False)

    _run: Run | None = PrivateAttr(None)

    def prepared(self) -> Run | None:
        return self._run

    def prepare(self, served: bool) -> Run:
        """Finds all that is wrong before any model is called. Blocks, as it imports backends."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        schema = given.pop("output_schema", None)
        resources = given.pop("resources", None) or {}
        settings = load_settings(**(_permitted(given) if served else given))
        self._run = prepare_run(settings, schema, resources)
        return self._run

    @classmethod
    def of(cls, run: Run) -> "Context":
        context = cls()
        context._run = run
        return context


def prepare_run(settings: Settings, schema: Any, resources: Mapping[str, Any]) -> Run:
    target = None if schema is None else target_for(schema)
    if target:
        target.check_resources(resources)
        if target.has_quotes and settings.retrieve == "never":
            raise SettingsError("This schema has quotes, so retrieve cannot be never.")
    backends = Backends(settings)
    backends.open()
    return Run(settings, backends, target, resources)


def _permitted(request: dict[str, Any]) -> dict[str, Any]:
    """A request to the server may narrow what the operator has set, and never widen it."""
    operator = load_settings()
    if refused := sorted(set(request) - set(Settings.model_json_schema()["properties"])):
        raise SettingsError(f"Only the server's operator can set {', '.join(refused)}.")
    request = {name: value for name, value in request.items() if value not in (None, "", ())}
    model = request.get("model", operator.model)
    if model != operator.model and (not isinstance(model, str) or model.startswith("local:")):
        raise SettingsError("Only the server's operator can choose an embedded model.")
    for name in set(_LIMITS) & set(request):
        request[name] = min(request[name], getattr(operator, name))
    for domain in request.get("include_domains", ()):
        allowed = operator.include_domains
        if allowed and not any(f".{domain}".endswith(f".{each}") for each in allowed):
            raise SettingsError(f"This server searches only {', '.join(allowed)}.")
    excluded = (*operator.exclude_domains, *request.get("exclude_domains", ()))
    return request | {"exclude_domains": excluded}
