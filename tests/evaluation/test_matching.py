import pytest

from groundwire.evaluation.matching import holds, stated
from groundwire.evaluation.report import Share


@pytest.mark.parametrize(
    ("text", "gold"),
    [
        ("It was Kurt  COLEMAN.", "Kurt Coleman"),
        ("Broncos won", "the Broncos"),
        ("Beyonce's song", "Beyoncé"),
        ("about 1000 men", "1,000"),
        ("It is 118.0.", "118"),
        ("634m", "634"),
        ("from 1990-1995", "1995"),
        ("in the US", "U.S."),
        ("No, it is not.", "no"),
        ("冠军是新英格兰爱国者队。", "新英格兰爱国者队"),
        ("共２４次", "24 次"),
        ("科特・科尔曼", "科特·科尔曼"),
        ("the sign is %", "%"),
    ],
)
def test_a_gold_answer_is_found(text, gold):
    assert holds(text, ["something else", gold])


@pytest.mark.parametrize(
    ("text", "gold"),
    [
        ("fourteen", "four"),
        ("in 2024", "24"),
        ("3.5", "5"),
        ("3.05", "3"),
        ("1,500", "500"),
        ("-5 degrees", "5"),
        ("共124次", "24 次"),
        ("vitamin C", "Vitamin A"),
        ("Coleman, not Kurt", "Kurt Coleman"),
        ("Yes, there is no doubt.", "no"),
        ("anything", "?"),
    ],
)
def test_a_near_miss_is_not(text, gold):
    assert not holds(text, [gold])


def test_only_the_values_of_an_output_count():
    assert stated({"paris": ["Rome", 3], "capital": True, "note": None}) == "Rome; 3; yes"


@pytest.mark.parametrize(
    ("count", "total", "low", "high"), [(75, 100, 0.6570, 0.8245), (0, 10, 0, 0.2775)]
)
def test_the_interval_is_wilsons(count, total, low, high):
    share = Share.of(place < count for place in range(total))
    assert (share.low, share.high) == pytest.approx((low, high), abs=1e-4)
