"""The real graph on real models, with no key."""

from pathlib import Path

import pytest
from pydantic import BaseModel

from groundwire import Cited, ask

pytestmark = [pytest.mark.slow, pytest.mark.ci]

DEPOTS = {
    "north": "The north depot holds 1200 pallets. It opened in 1994.",
    "harbour": "The harbour depot holds 450 pallets. It opened in 2008.",
}
QUESTION = "How many pallets does the harbour depot hold?"


class Capacity(BaseModel):
    pallets: Cited[int]


@pytest.fixture
def docs(isolated):
    Path("depots").mkdir()
    for name, text in DEPOTS.items():
        Path(f"depots/{name}.md").write_text(f"# The {name} depot\n\n{text}\n")
    return "depots"


def test_the_defaults_find_cite_and_verify_a_value(docs):
    result = ask(QUESTION, Capacity, docs=docs)
    pallets = result.output.pallets
    assert (pallets.value, pallets.quote) == (450, "The harbour depot holds 450 pallets.")
    assert pallets.url.endswith("harbour.md")
    assert [(claim.value, claim.verdict) for claim in result.claims] == [(450, "supported")]
    assert result.warnings == []


def test_a_named_chat_model_writes_the_answer_itself(docs):
    model = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
    result = ask(QUESTION, Capacity, docs=f"{docs}/harbour.md", model=model)
    assert result.output.pallets.value == 450
    assert "450" in result.output.pallets.quote
    assert result.usage.output_tokens > 5
    assert result.warnings == []
