"""Words beside a typed value are read or refused, and never dropped."""

import pytest

from groundwire import InputError
from groundwire.fields import root_field
from groundwire.server.page.values import read_value

NUMBER, DATE = root_field({"type": "number"}), root_field({"type": "string", "format": "date"})


@pytest.mark.parametrize(("typed", "value"), [("USD 2.5", 2.5), ("US$ 7", 7), ("2.5 BN", 2.5e9)])
def test_only_a_currency_is_passed_over(typed, value):
    assert read_value(NUMBER, typed) == value


@pytest.mark.parametrize(
    ("field", "typed"), [(NUMBER, "NOT 5"), (DATE, "not before 14 March 2031")]
)
def test_other_words_are_refused(field, typed):
    with pytest.raises(InputError):
        read_value(field, typed)
