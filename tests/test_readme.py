import re
from pathlib import Path

from groundwire.graph import graph
from groundwire.schemas.settings import Settings

PROJECT = Path(__file__).parents[1]
README = (PROJECT / "README.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", README, re.DOTALL)


def test_the_picture_is_the_graphs_own():
    drawn = graph.get_graph().draw_mermaid(with_styles=False)
    assert blocks("mermaid") == [drawn.replace("\t", "  ")]


def test_every_setting_is_in_the_manual():
    page = (PROJECT / "docs" / "settings.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", page, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) - {"resources"} == set(Settings.model_fields)


def test_links_between_pages_lead_somewhere():
    pages = [PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")]
    broken = [
        (page.name, link)
        for page in pages
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
        if not (page.parent / link).exists()
    ]
    assert broken == []
