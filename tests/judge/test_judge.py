import numpy as np
import pytest

from groundwire.errors import ModelError
from groundwire.models.judge import EmbeddedJudge, classifier
from groundwire.schemas.evidence import Verdict
from scripts import train_judge


@pytest.mark.parametrize(
    "question, freshness",
    [
        ("Is it raining in Porto right now?", "minutes"),
        ("What is the exchange rate from won to dollars?", "minutes"),
        ("What is the latest release of Django?", "days"),
        ("How many races has Oscar Piastri won?", "days"),
        ("Which podcast has the most listeners?", "days"),
        ("How many operas did Verdi write?", "months"),
        ("How tall is the Eiffel Tower?", "months"),
        ("Are Oslo and Bergen both ports?", "months"),
        ("Which setting limits the number of snippets?", "months"),
        ("东京晴空塔有多高？", "days"),
        ("Какова высота башни?", "days"),
        ("北京今天天气怎么样？", "minutes"),
        ("比特币现在多少钱？", "minutes"),
        ("Wie ist das Wetter in Berlin?", "minutes"),
        ("Quel est le cours du Bitcoin ?", "minutes"),
        ("¿Quién ganó el partido de ayer?", "days"),
        ("Was ist in Berlin los?", "days"),
        ("Wer schrieb The Lord of the Rings?", "days"),
        ("Kto jest premierem Polski?", "days"),
        ("temperature oslo", "minutes"),
        ("Convert 250 USD to JPY", "minutes"),
    ],
)
def test_facts_are_retrieved(question, freshness):
    assert EmbeddedJudge().judge(question) == Verdict(True, freshness)


@pytest.mark.parametrize(
    "question",
    [
        "What is 12 times 31?",
        "12 * 31",
        "Write a poem about a sleepy fox.",
        "Ida buys 4 boxes of 6 candles and burns 5. How many candles are left?",
    ],
)
def test_tasks_that_bring_their_own_facts_are_not(question):
    assert not EmbeddedJudge().judge(question).retrieve


@pytest.mark.parametrize("chances", [[0.55, 0.2, 0.05, 0.2], [0, 0.05, 0.25, 0.7]])
def test_doubt_retrieves_and_takes_the_middle_freshness(chances):
    assert classifier.verdict(np.array(chances)) == Verdict(True, "days")


@pytest.mark.slow
def test_the_shipped_weights_are_what_the_examples_give():
    questions, labels = train_judge.read_examples()
    fitted = train_judge.fit(classifier.features(questions), labels)
    np.testing.assert_allclose(fitted, classifier._weights(), atol=0.01)


def test_weights_of_another_version_are_refused(monkeypatch):
    monkeypatch.setattr(classifier, "VERSION", 3)
    classifier._weights.cache_clear()
    with pytest.raises(ModelError, match="version 2, not 3"):
        EmbeddedJudge().judge("How tall is it?")
