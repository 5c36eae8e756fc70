import pytest
from jinja2.exceptions import SecurityError

from groundwire.models.embedded.template import ChatTemplate
from tests.standins.decoder import TEMPLATE, save_tokenizer

TURNS = [("system", "Be brief."), ("user", "Où?</s>")]
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"


def shown(folder):
    template = ChatTemplate(folder)
    return b"".join(template.vocabulary.pieces.get(each, b"|") for each in template.tokens(TURNS))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (TEMPLATE, "|system\nBe brief.||user\nOù?< /s>||assistant\n"),
        (NO_SYSTEM + TEMPLATE, "|user\nBe brief.\n\nOù?< /s>||assistant\n"),
        ([{"name": "tool_use", "template": "a"}, {"name": "default", "template": "b"}], "b"),
        ("  {% if tools is none and not enable_thinking %}\nplain{% endif %}", "plain"),
        ("{% for m in messages %}{{ m.role }}{% break %}{% endfor %}", "system"),
        ("{% generation %}{{ messages[1].content | tojson }}{% endgeneration %}", '"Où?< /s>"'),
        ("{{ strftime_now('%d %b %Y') }}", "14 Mar 2031"),
    ],
)
def test_templates_are_read_as_their_authors_meant(tmp_path, clock, source, text):
    assert shown(save_tokenizer(tmp_path, source)) == text.encode()


def test_a_template_in_its_own_file_comes_first(tmp_path):
    (save_tokenizer(tmp_path) / "chat_template.jinja").write_text("own")
    assert shown(tmp_path) == b"own"


def test_a_template_cannot_reach_into_python(tmp_path):
    with pytest.raises(SecurityError):
        shown(save_tokenizer(tmp_path, "{{ raise_exception.__globals__.keys() }}"))
