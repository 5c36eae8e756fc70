"""How a result is spread over the columns that are added to a table."""

from collections.abc import Iterable, Sequence
from typing import Any

from groundwire.files.tables import Row, folded, unused_name
from groundwire.schemas.results import Result

_WHOLE_ANSWER = "answer"
_ABOUT = ("status", "sources", "quotes", "error")


def without_quotes(value: Any) -> Any:
    """JSON data with each `Cited` reduced to its value."""
    if isinstance(value, dict) and value.keys() == {"quote", "value", "url"}:
        return without_quotes(value["value"])
    if isinstance(value, dict):
        return {name: without_quotes(inner) for name, inner in value.items()}
    return [without_quotes(inner) for inner in value] if isinstance(value, list) else value


class AddedColumns:
    """One for each top-level field, then those about the answer. None replaces another."""

    def __init__(
        self, existing: Sequence[str], schema: dict[str, Any] | None, outputs: Iterable[Any]
    ) -> None:
        # The schema gives the order, and the outputs add computed fields and free keys.
        declared = _declared_fields(schema or {})
        self._spread = bool(declared)
        fields = dict.fromkeys(declared or [_WHOLE_ANSWER])
        for output in outputs:
            fields.update(dict.fromkeys(self._cells(output)))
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
        cells = self._cells(result.output) if result else {}
        citations = result.citations if result else []
        evidence = (
            list(dict.fromkeys(citation.url for citation in citations)),
            list(dict.fromkeys(citation.quote for citation in citations)),
        )
        about = (status, *(texts if lists else "\n".join(texts) for texts in evidence), error)
        values = [*map(cells.get, self._fields), *about]
        return dict(zip(self.names, values, strict=True))

    def _cells(self, output: Any) -> dict[str, Any]:
        plain = without_quotes(output)
        if plain is None:
            return {}
        return plain if self._spread and isinstance(plain, dict) else {_WHOLE_ANSWER: plain}


def _declared_fields(schema: dict[str, Any]) -> list[str]:
    """Of an object, or of each object in a union. A recursive model stands behind a `$ref`."""
    fields: list[str] = []
    for branch in schema.get("anyOf") or schema.get("oneOf") or [schema]:
        if isinstance(branch, dict):
            defined = schema.get("$defs", {}).get(branch.get("$ref", "").removeprefix("#/$defs/"))
            properties = (defined if isinstance(defined, dict) else branch).get("properties", {})
            if properties.keys() != {"quote", "value"}:  # A Cited is one value.
                fields += properties
    return fields
