import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundwire.retrieval.snippets import cut, shorten


@pytest.mark.parametrize(
    "sentence, space",
    [
        ("The bridge over the river was opened to traffic after nine long years of work.", " "),
        ("It was drawn for the city by Dr. Ames and J. R. Hale of St. Louis at 3.5 per cent.", " "),
        ("《大桥志》记载，这座跨江大桥经过九年的建设，终于正式通车。", ""),
    ],
)
def test_snippets_are_a_few_whole_sentences(sentence, space):
    snippets = list(cut(space.join([sentence] * 500)))
    counts = [snippet.count(sentence) for snippet in snippets]
    assert snippets == [space.join([sentence] * count) for count in counts]
    assert sum(counts) == 500 and all(2 <= count <= 5 for count in counts)


def test_text_with_no_bounds_is_still_cut():
    assert max(map(len, cut("word " * 2000))) <= 1000


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.sampled_from(["Dr.", "Ab", "e\u0301", "。《", "塔" * 40, "😀", ". ", "\n", " "]))
)
def test_no_letter_is_lost_or_changed(pieces):
    text = "".join(pieces) * 8
    snippets = list(cut(text))
    assert all(snippet in text for snippet in snippets)
    assert [*filter(str.isalnum, "".join(snippets))] == [*filter(str.isalnum, text)]


def test_a_lone_surrogate_does_not_stop_the_cut():
    assert list(cut("Half \ud83d a pair.")) == ["Half ? a pair."]


def test_a_query_with_no_spaces_is_shortened_too():
    assert 390 < len(shorten("塔" * 1000)) <= 400
