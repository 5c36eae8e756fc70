import pytest

from groundwire.language.sentences import sentence_spans, sentences_of


@pytest.mark.parametrize(
    "sentences, between",
    [
        (["Dr. J. R. Hale of St. Louis paid 3.5 per cent.", "He saw the Sun.", "Why?"], " "),
        (['She said "Go."', "(It was late.)", "It is 634 m.[2]", "“Yes,” he said."], "  "),
        (["他说：“好。”", "《大桥志》记载。", "真的？！", "是"], ""),
        (["यह ऊँचा है।", "Он высокий.", "¿Es alto?"], " "),
        (["Height 634 m", "opened: 2012", "owner Tobu"], "\n"),
        (["| Tea | 3 |", "| Coffee | 4 |"], "\r\n"),
        (["1. Open the lid.", "2.1. Pour, and", "- wait"], "\n"),
        (
            ["The tower that stands by the old river was\nopened by the\nMayor.", "Go."],
            "\n",
        ),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences, between):
    assert sentences_of(between.join(sentences)) == sentences


def test_spans_leave_out_the_spaces():
    assert list(sentence_spans(" One.  Two\n\n \n")) == [(1, 5), (7, 10)]
