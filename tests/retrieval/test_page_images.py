"""A model that can see is shown scans and charts."""

import base64
import io
import re
from pathlib import Path

import pytest
from langchain_core.documents import Document
from PIL import Image
from pydantic import BaseModel

from groundwire import ask, extract
from groundwire.documents import pdf
from groundwire.errors import SettingsError
from groundwire.generation.pictures import MOST_IN_A_CALL
from tests.documents.test_pdf import at, table, write_pdf
from tests.standins.world import NULL, answer, verdicts

BARS = "0 0 1 rg 100 300 40 120 re f 160 300 40 200 re f 0 g "
CAPTION = "The mill has 14 workers."


class Mill(BaseModel):
    workers: int | None = None
    sacks: int | None = None


@pytest.fixture
def settings(world, topics, monkeypatch):
    monkeypatch.setattr(pdf, "find_spec", lambda name: None)
    return world.settings(page_images=True, verifier="model", embedder=topics)


@pytest.fixture
def report():
    shaded = ["0.9 g 45 640 300 24 re f 0 g ", *table(["Item", "Price"], ["Rye", "5.00"])]
    return write_pdf(Path("a.pdf"), shaded, [at(50, 700, CAPTION), BARS])


def test_only_a_page_with_a_chart_is_shown_and_only_on_request(world, settings, report):
    world.say(NULL, NULL)
    extract(report, Mill, **settings)
    extract(report, Mill, **settings | {"page_images": False})
    shown, unshown = world.calls()
    [picture] = shown.pictures
    image = Image.open(io.BytesIO(base64.b64decode(picture.partition(",")[2])))
    red, _, blue = image.getpixel((image.width * 120 // 600, image.height * 450 // 800))
    assert red < 50 < 200 < blue and "Page 2 of" in shown.prompt
    assert unshown.pictures == [] and "Picture" not in unshown.prompt


@pytest.mark.parametrize("quotes", [[CAPTION], [CAPTION, "[Picture of page 2]"]])
def test_a_value_that_only_a_picture_shows_is_unchecked_with_its_page(
    world, settings, report, quotes
):
    world.say(answer({"workers": 14, "sacks": 830}, *quotes), verify=verdicts(830))
    result = extract(report, Mill, **settings)
    assert result.output == Mill(workers=14, sacks=830)
    assert [claim.verdict for claim in result.claims] == ["supported", "unchecked"]
    assert result.claims[1].citations[0].page == 2 and "page 2" in result.claims[1].reason
    assert all(not call.pictures for call in world.calls("verify"))


def test_a_value_quoted_from_a_page_without_a_picture_is_still_withheld(world, settings, report):
    world.say(answer({"workers": None, "sacks": 830}, "Rye"), verify=verdicts(830))
    result = extract(report, Mill, **settings | {"retries": 0})
    assert [(claim.verdict, claim.withheld) for claim in result.claims] == [("unsupported", True)]


def test_a_photo_is_read_without_ocr_and_its_line_supports_nothing(world, settings):
    Image.new("RGB", (300, 400), "grey").save("a.png")
    world.say(answer({"workers": 1, "sacks": None}, "[Picture of page 1]"))
    result = extract("a.png", Mill, **settings)
    assert [claim.verdict for claim in result.claims] == ["unchecked"]
    assert result.output.workers == 1 and len(world.calls()[0].pictures) == 1


@pytest.mark.parametrize("schema", [Mill, None])
def test_a_long_scan_is_shown_whole_over_several_calls(world, settings, schema):
    first, *rest = [Image.new("L", (30, 40), 90)] * 30
    first.save("a.tiff", save_all=True, append_images=rest)
    world.replies["answer"] = lambda call: NULL
    ask("How many sacks?", schema, docs="a.tiff", **settings)
    pages = {page for call in world.calls() for page in re.findall(r"Page (\d+) of", call.prompt)}
    assert len(pages) == 30 and max(len(e.pictures) for e in world.calls()) <= MOST_IN_A_CALL


def test_a_text_that_names_a_file_does_not_get_it_shown(world, settings, report):
    about = {"source": report.absolute().as_uri(), "page": 2, "pictured": True}
    world.say(NULL)
    extract(Document("[Picture of page 2]", metadata=about), Mill, **settings)
    assert world.calls()[0].pictures == []


def test_without_a_remote_model_the_setting_is_refused(report):
    with pytest.raises(SettingsError, match="needs a remote model"):
        extract(report, Mill, page_images=True)


def test_a_second_try_is_shown_the_picture_too(world, settings, report):
    world.say(answer({"sacks": 830}, "830 sacks"), answer({"sacks": 830}, CAPTION))
    assert extract(report, Mill, **settings | {"verifier": "off"}).output.sacks == 830
    for call in world.calls():
        assert len(call.pictures) == 1
        assert all(isinstance(block, dict) for block in call.body["messages"][-1]["content"])
