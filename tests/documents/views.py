"""A document in the short forms that tests compare."""

from itertools import groupby


def stated(document):
    """Its paragraphs, and its rows with each cell after its column's name."""
    return "\n\n".join(text for _, texts, _ in sections(document) for text in texts)


def sections(document):
    """The headings, the statements under them, and their page."""
    blocks = [e for e in document.blocks if e.kind != "header" and (e.kind != "heading" or e.words)]
    return [
        (headings, [block.stated(document.text)[0] for block in run], page)
        for (headings, page), run in groupby(blocks, lambda block: (block.headings, block.page))
    ]
