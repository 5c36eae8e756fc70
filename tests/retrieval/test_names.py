import pytest

from groundwire.retrieval.names import each_alone, other_names


@pytest.mark.parametrize(
    "question, parts",
    [
        ("Is Tokyo or Osaka larger?", ["Is Tokyo larger?", "Is Osaka larger?"]),
        ("Are Paris and Rome capitals?", ["Are Paris capitals?", "Are Rome capitals?"]),
        ("Is St. Ives or J. K. Lee older?", ["Is St. Ives older?", "Is J. K. Lee older?"]),
        (
            "Is Pride and Prejudice or Emma older?",
            ["Is Pride and Prejudice older?", "Is Emma older?"],
        ),
        ('Is "Up in Arms" or "9 Songs" older?', ['Is "Up in Arms" older?', 'Is "9 Songs" older?']),
        ("Who wrote Pride and Prejudice?", []),
        ("What is the capital of Trinidad and Tobago?", []),
        ('Who are the sisters in "Pride and Prejudice"?', []),
        ("Did Lennon and McCartney meet in 1957?", []),
    ],
)
def test_a_question_is_asked_of_each_name_only_if_it_is_about_two(question, parts):
    assert each_alone(question) == parts


@pytest.mark.parametrize(
    "text, names",
    [
        ("It is by Ilse Verhoeven. Critics in Ghent liked it.", ["Ilse Verhoeven", "Ghent"]),
        ("She left for the U.S. Then she met Dr. J. Smith.", ["U.S", "Dr. J. Smith"]),
        ("When Ilse Verhoeven left, it shut. In 1998 it opened.", ["Ilse Verhoeven"]),
        ('She said: "Then we left." When it rained, I stayed.', []),
        ("The Beatles watched Doctor Who on Salt Harbour.", ["The Beatles", "Doctor Who"]),
    ],
)
def test_names_end_with_their_sentence_and_are_not_ordinary_words(text, names):
    assert other_names({"title": "Salt Harbour", "text": text}) == names
