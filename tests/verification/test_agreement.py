import pytest

from groundwire.verification.agreement import agree, is_implied_by


@pytest.mark.parametrize(
    ("vague", "precise"),
    [
        ("1.2 million", 1234567),
        (1200000, 1234567),
        (12.3, 12.34),
        ("May 2012", "2012-05-22"),
        (2012, "22 May 2012"),
        ("J. Miller", "John Miller"),
        ("WHO", "World Health Organization"),
    ],
)
def test_a_vaguer_form_agrees_but_does_not_imply(vague, precise):
    assert agree(precise, vague)
    assert is_implied_by(vague, precise) and not is_implied_by(precise, vague)


@pytest.mark.parametrize(
    "pair",
    [("two years", "24 months"), ("Acme Corp.", "ACME Corporation"), ("7. Mai 2014", "2014-05-07")],
)
def test_other_spellings_agree(pair):
    assert agree(*pair)


@pytest.mark.parametrize(
    "pair",
    [
        (30, 45),
        (1200, 1234),
        (2, 2.4),
        (1, True),
        (97, -97),
        ("$40", "€40"),
        ("30 days", "30 months"),
        ("York", "New York"),
        ("John Miller", "Joan Miller"),
        ("INV-2024-0042", "INV-2024-0043"),
    ],
)
def test_other_values_do_not(pair):
    assert not agree(*pair)


def test_a_town_agrees_with_its_fuller_name_and_not_with_its_namesake():
    assert agree("Lindau", "Lindau, Ohio") and not agree("Lindau, Oregon", "Lindau, Ohio")
