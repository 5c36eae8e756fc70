"""Markdown, as it renders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import pyromark
from pyromark import Options

from groundwire.documents.dating import moment
from groundwire.documents.html import html_parts
from groundwire.documents.parts import File, Part, Published, Title
from groundwire.runtime.threads import checkpoint

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_FOOTNOTES
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title:(.+)", re.MULTILINE)
_FRONT_DATE = re.compile(r"^(?:date|published|updated|lastmod):(.+)", re.MULTILINE)
_LONE_TILDE = re.compile(r"(?<![~\\])~(?!~)")  # It means "about" or "to" more often than "struck".
_TILDE_MASK = "\ufdd2"
_TIMES = re.compile(r"(?<=\d)\*(?=\d)")  # As emphasis, it would make 234 of 2*3*4.
_TIMES_MASK = "\ufdd4"
_FOOTNOTE = re.compile(r'<sup class="footnote-definition-label">(\d+)</sup>\s*<p>')
_MASK = "\ufdd0"  # Unicode sets this aside for a program's own use. A backslash would show in code.
_TOKEN = re.compile(
    r"\\.|`[^`\n]*`|\]\(<|(?P<gap>\n[ \t]*(?=\n))"
    r"|(?P<bracket><)(?:!--|\?|(?P<closes>/)?(?P<name>[a-z][a-z\d-]*)(?=[\s/>])(?P<rest>[^<>]*))",
    re.IGNORECASE,
)
_AFTER_WORDS = re.compile(r"[^\s>][ \t]*\Z")
_STYLED = re.compile(r"\s(?:(?:style|class|id|color)\s*=|hidden\b)", re.IGNORECASE)
_NEED_NO_END = {"br", "hr", "img", "wbr", "input", "source", "col", "li", "tr", "td", "th"}
_OFTEN_LEFT_OPEN = {"div", "p", "center", "details", "dt", "dd", "thead", "tbody"}
_NEVER_EMPTY = {"script", "style", "title", "textarea", "template", "iframe", "s", "del"}


def read(file: File) -> Iterator[Part]:
    markdown = file.text()
    if front := _FRONT_MATTER.match(markdown):
        markdown = markdown[front.end() :]
        yield from (Title(title.strip(" \"'")) for title in _FRONT_TITLE.findall(front[1]))
        stamps = (moment(stamp.strip(" \"'")) for stamp in _FRONT_DATE.findall(front[1]))
        yield Published(max(filter(None, stamps), default=None))
    yield from html_parts(_render(markdown), file)


def _render(markdown: str) -> str:
    """Writers type `<script>` or `List<String>` as words, so a tag that is never closed is text."""
    edges = pairwise([-1, *sorted(_bare_tags(markdown)), len(markdown)])
    masked = _MASK.join(markdown[start + 1 : end] for start, end in edges)
    masked = _TIMES.sub(_TIMES_MASK, _LONE_TILDE.sub(_TILDE_MASK, masked))
    html = _FOOTNOTE.sub(r"<p>[\1] ", pyromark.html(masked, options=_OPTIONS))
    return html.replace(_MASK, "&lt;").replace(_TILDE_MASK, "~").replace(_TIMES_MASK, "*")


def _bare_tags(markdown: str) -> Iterator[int]:
    """A tag that follows words must close in its paragraph; any other, in the file."""
    in_paragraph: defaultdict[str, list[int]] = defaultdict(list)
    in_file: defaultdict[str, list[int]] = defaultdict(list)
    styled: Counter[str] = Counter()
    last_comment_end = markdown.rfind("-->")
    for token in _TOKEN.finditer(markdown):
        checkpoint()
        place, name = token.start(), (token["name"] or "").lower()
        if token["gap"]:
            yield from (start for starts in in_paragraph.values() for start in starts)
            in_paragraph.clear()
        elif token["bracket"] and not name:
            if token[0] == "<?" or place > last_comment_end:
                yield place
        elif name and name not in _NEED_NO_END:
            after_words = _AFTER_WORDS.search(markdown, max(place - 8, 0), place)
            if token["closes"]:
                if opened := in_paragraph[name] or in_file[name]:
                    opened.pop()
                elif styled[name]:
                    styled[name] -= 1
                elif after_words:
                    yield place
            elif name not in _NEVER_EMPTY and _STYLED.search(token["rest"]):
                styled[name] += 1  # It is markup even if it is never closed, and may hide text.
            elif name in _NEVER_EMPTY or not token["rest"].endswith("/"):
                (in_paragraph if after_words else in_file)[name].append(place)
    yield from (start for starts in in_paragraph.values() for start in starts)
    yield from (start for name in in_file.keys() - _OFTEN_LEFT_OPEN for start in in_file[name])
