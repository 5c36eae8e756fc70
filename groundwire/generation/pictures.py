"""The pictures of the sources' pages, for a model that can see."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from groundwire.documents.parts import PICTURE_LINE
from groundwire.errors import InputError
from groundwire.generation.prompting import inert
from groundwire.runtime.events import warn

MOST_IN_A_CALL = 12

_HOW_TO_QUOTE = (
    "The pictures are pages of the sources, and count as sources. For a value that only a picture "
    f'shows, quote that page\'s line "{PICTURE_LINE.format("…")}", or else any words of that page '
    "that are given as text."
)

Block = dict[str, Any]


def pictured(sources: Iterable[Mapping[str, Any]]) -> dict[tuple[str, int], str]:
    """The address and the number of each page that has a picture, with its title."""
    return {(e["url"], e["page"]): e["title"] for e in sources if e.get("pictured")}


def picture_blocks(sources: Iterable[Mapping[str, Any]]) -> list[Block]:
    """A message's content. Blocks, as it draws the pages."""
    from groundwire.documents.pdf.pictures import as_jpeg

    pages, blocks = list(pictured(sources).items()), list[Block]()
    if left := pages[MOST_IN_A_CALL:]:
        warn(f"One call shows {MOST_IN_A_CALL} pictures at most, so {len(left)} were not shown.")
    for (url, number), title in pages[:MOST_IN_A_CALL]:
        try:
            image = as_jpeg(Path(url2pathname(urlsplit(url).path)), number)
        except InputError as error:
            warn(f"{error} The model was not shown it.")
            continue
        address = f"data:image/jpeg;base64,{b64encode(image).decode()}"
        blocks.append({"type": "text", "text": f"Page {number} of {inert(title)}:\n"})
        blocks.append({"type": "image_url", "image_url": {"url": address}})
    return [*blocks, {"type": "text", "text": f"{_HOW_TO_QUOTE}\n\n"}] if blocks else []
