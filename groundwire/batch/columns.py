"""How a result is spread over the columns that are added to a table."""

from collections.abc import Iterable, Sequence
from typing import Any

from groundwire.files.tables import Row, folded, unused_name
from groundwire.schemas.results import Result

_WHOLE_ANSWER = "answer"
_ABOUT = ("status", "sources", "quotes", "error")


def without_quotes(result: Result[Any]) -> Any:
    """An output that is JSON data, with each `Cited` reduced to its value."""
    cited = [citation.url for citation in result.citations]

    def reduced(part: Any) -> Any:
        if not isinstance(part, dict):
            return [reduced(inner) for inner in part] if isinstance(part, list) else part
        # A user's own object may have the same fields, but code gave it no URL.
        if part.keys() - {"page"} == {"quote", "value", "url"} and part["url"] in cited:
            return reduced(part["value"])
        return {name: reduced(inner) for name, inner in part.items()}

    return reduced(result.output)


class AddedColumns:
    """One for each top-level field, then those about the answer. None replaces another."""

    def __init__(
        self, existing: Sequence[str], schema: dict[str, Any] | None, results: Iterable[Result[Any]]
    ) -> None:
        # The schema gives the order, and the outputs add computed fields and free keys.
        declared = _declared_fields(schema or {})
        self._spread = bool(declared)
        fields = dict.fromkeys(declared or [_WHOLE_ANSWER])
        for result in results:
            fields.update(dict.fromkeys(self._cells(result)))
        taken = set(map(folded, existing))

        def claim(name: str) -> str:
            name = unused_name(name, taken)
            taken.add(folded(name))
            return name

        self._fields = {field: claim(field) for field in fields}
        self._about = [claim(name) for name in _ABOUT]
        self.names = [*self._fields.values(), *self._about]
        self.renamed = [
            (wish, name)
            for wish, name in zip([*fields, *_ABOUT], self.names, strict=True)
            if wish != name
        ]

    def row(self, status: str, result: Result[Any] | None, error: str | None, lists: bool) -> Row:
        """Sources and quotes are lists, or for a spreadsheet one to a line."""
        cells = self._cells(result) if result else {}
        citations = result.citations if result else []
        evidence = (
            list(dict.fromkeys(citation.url for citation in citations)),
            list(dict.fromkeys(citation.quote for citation in citations)),
        )
        about = (status, *(texts if lists else "\n".join(texts) for texts in evidence), error)
        values = [*map(cells.get, self._fields), *about]
        return dict(zip(self.names, values, strict=True))

    def _cells(self, result: Result[Any]) -> dict[str, Any]:
        plain = without_quotes(result)
        if plain is None:
            return {}
        return plain if self._spread and isinstance(plain, dict) else {_WHOLE_ANSWER: plain}


def _declared_fields(schema: dict[str, Any]) -> list[str]:
    """Of an object, or of each object that it combines, where it may stand behind a `$ref`."""
    defined = {
        f"#/{place}/{name}": part
        for place in ("$defs", "definitions")
        for name, part in schema.get(place, {}).items()
    }
    branches = (part for key in ("anyOf", "oneOf", "allOf") for part in schema.get(key, []))
    fields: list[str] = []
    for branch in (schema, *branches):
        part = defined.get(branch.get("$ref", ""), branch) if isinstance(branch, dict) else branch
        properties = part.get("properties", {}) if isinstance(part, dict) else {}
        if not _is_cited(properties):
            fields += properties
    return fields


def _is_cited(properties: dict[str, Any]) -> bool:
    quote = properties.get("quote")
    is_quote = isinstance(quote, dict) and "x-quote" in quote
    return is_quote and properties.keys() == {"quote", "value"}
