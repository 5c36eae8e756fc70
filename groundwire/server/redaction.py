"""Keeping the server's paths out of what a client is told."""

import os
import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from groundwire.runtime.folders import data_folder
from groundwire.schemas.results import Result
from groundwire.schemas.settings import Settings
from groundwire.tables.answers import citations_in


class Redaction:
    """Names each file by its path within one of these folders."""

    def __init__(self, folders: Iterable[Path]) -> None:
        # Longest first, since one may lie within another.
        self.folders = sorted({f for f in folders if f != f.parent}, key=lambda f: -len(str(f)))
        names = "|".join(re.escape(str(folder)) for folder in self.folders)
        self._mention = re.compile(rf"(?<![\w.])(?:{names})(?:([/\\])|(?![\w-]))")

    @classmethod
    def of(cls, settings: Settings) -> "Redaction":
        docs = settings.docs if isinstance(settings.docs, tuple) else (settings.docs,)
        others = (settings.cache, settings.reranker, str(settings.model).removeprefix("local:"))
        files = [Path(each) for each in others if each and Path(each).is_absolute()]
        folders = [_folder_of(each) for each in docs if isinstance(each, Path)]
        folders += [Path.home(), data_folder(), *(file.parent for file in files)]
        return cls(form for folder in folders for form in (folder.absolute(), folder.resolve()))

    def also(self, files: Iterable[Path]) -> "Redaction":
        return Redaction([*self.folders, *(file.parent for file in files)])

    def message(self, text: str) -> str:
        return self._mention.sub(lambda found: "" if found[1] else "the server's folder", text)

    def url(self, url: str) -> str:
        if not url.startswith("file:"):
            return url
        starts = (f"{folder.as_uri()}/" for folder in self.folders)
        start = next(filter(url.startswith, starts), url[: url.rfind("/") + 1])
        return unquote(url.removeprefix(start))

    def result(self, result: Result[Any]) -> Result[Any]:
        """Sources' texts stay as they are, or the citations' offsets would be wrong."""
        for source in result.sources:
            source.url = self.url(source.url)
        for citation in citations_in(result):
            citation.url = self.url(citation.url)
        for unread in result.coverage.unread if result.coverage else ():
            unread.url, unread.reason = self.url(unread.url), self.message(unread.reason)
        result.warnings = [self.message(warning) for warning in result.warnings]
        result.usage.model = self.message(result.usage.model)
        return result


def _folder_of(place: Path) -> Path:
    """The folder itself, or that of a file or a glob."""
    place = Path(os.path.expanduser(place))  # noqa: PTH111 - Path raises for an unknown user.
    if place.exists():
        return place if place.is_dir() else place.parent
    return Path(*takewhile(lambda part: not re.search(r"[*?[]", part), place.parts))
