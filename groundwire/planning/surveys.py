"""Whether a question is about all of many documents, and what each is then to be asked."""

from collections.abc import Callable
from typing import Any, get_args

import regex

from groundwire.schemas.surveys import OF_FIGURES, Survey, Total

RULES = """\
The facts are in {count} documents, such as: {names}. If the answer takes every one of them into \
account, as a count, list, sum or ranking of them does, give `each_document` too."""

_TEXT_OR_NULL = ["string", "null"]
SCHEMA: dict[str, Any] = {
    "type": ["object", "null"],
    "properties": {
        "keep": {
            "type": _TEXT_OR_NULL,
            "description": "A yes-or-no question about one document: whether it counts.",
        },
        "value": {"type": _TEXT_OR_NULL, "description": "What to take from each that counts."},
        "total": {"enum": list(get_args(Total))},
    },
    "required": ["keep", "value", "total"],
}

_THESE = r"(?:(?:of )?(?:the|these|those|our|my) )?(?:\d+ )?(?<kind>(?:\w+ )??\w+?)s"
_THAT = r"(?<keep>.+?)"
_TOTALS: dict[str, Total] = {
    "how many": "count",
    **dict.fromkeys(["which", "what", "list", "name"], "list"),
    **dict.fromkeys(["any", "none"], "any"),
    **dict.fromkeys(["all", "each"], "all"),
    **dict.fromkeys(["total", "sum of", "combined"], "sum"),
    **dict.fromkeys(["average", "mean"], "mean"),
    **dict.fromkeys(["highest", "largest", "biggest", "longest"], "max"),
    **dict.fromkeys(["lowest", "smallest", "shortest"], "min"),
}
_MOST = "highest|largest|biggest|longest|lowest|smallest|shortest"
_WORDINGS = [
    regex.compile(rf"(?i){pattern}[?.]?")
    for pattern in (
        rf"(?:which|what) {_THESE}? has the (?<total>{_MOST}) (?<value>.+?)",
        rf"what is the (?<total>total|sum of|combined|average|mean|{_MOST}) (?<value>.+?) "
        rf"(?:of|across|in|over|among) (?:all )?{_THESE}",
        rf"(?<total>how many|which|what|list|name) (?:all )?{_THESE} (?:that |which )?{_THAT}",
        rf"(?<verb>do|did|are|were) (?<total>any|all) {_THESE} {_THAT}",
    )
]
# No document can say these of itself.
_NOT_OF_ONE = regex.compile(
    rf"(?i)number|count|are there|do (?:we|i|you) have|are in \w+ folder|have the (?:{_MOST}) .+"
)
_FOR_ONE = {"are": "Is", "were": "Was", "do": "Does", "did": "Did", "can": "Can", "will": "Will"}
_DOCUMENTS = {"document", "file"}


def survey_by_wording(question: str, is_their_kind: Callable[[str], bool]) -> Survey | None:
    """In English. "How many days" is no count of documents, so the noun must be what they are."""
    for found in filter(None, (each.fullmatch(" ".join(question.split())) for each in _WORDINGS)):
        said = found.groupdict()
        noun = said["kind"].lower().split()[-1]
        if said["kind"].lower() in _DOCUMENTS or is_their_kind(noun):
            keep = " ".join(filter(None, (said.get("verb"), said.get("keep"))))
            total = _TOTALS[said["total"].lower()]
            if not _NOT_OF_ONE.fullmatch(keep or said["value"]) and " " not in said["kind"]:
                return Survey(keep=_about_one(keep, noun), value=said.get("value"), total=total)
    return None


def usable(survey: Survey | None) -> Survey | None:
    if survey is None or (survey["total"] in OF_FIGURES and not survey["value"]):
        return None
    return survey if survey["keep"] or survey["value"] else None


def _about_one(predicate: str, noun: str) -> str | None:
    verb, _, rest = predicate.partition(" ")
    if opening := _FOR_ONE.get(verb.lower()):
        return f"{opening} the {noun} {rest}?"
    return f"Does the {noun} {predicate}?" if predicate else None
