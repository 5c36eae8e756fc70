"""A review as one HTML file, which needs nothing but a browser."""

import json
import re
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

from groundwire.text import encodable

_OPENING = (
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
    '<meta name="generator" content="Groundwire">\n'
)
# Each follows those that it imports, and no two declare one name.
_MODULES = ("dom", "cells", "notes", "quotes", "evidence", "grid", "list", "view")
_START = """
const review = JSON.parse(document.getElementById("data").textContent);
new ReviewView(document.querySelector("main"), review);
"""


def render_report(title: str, review: dict[str, Any]) -> str:
    style, modules = _asset("review.css"), "".join(_asset(f"{name}.js") for name in _MODULES)
    script = re.sub(r"^import [^;]*;$", "", modules, flags=re.MULTILINE) + _START
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}"
    )
    # Only "<" could end the element or open a comment in it.
    data = json.dumps(review, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return encodable(f"""{_OPENING}\
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{style}</style>
<body class="report">
<header><h1 dir="auto">{escape(title)}</h1><span class="faint">A Groundwire report</span></header>
<noscript>This report needs JavaScript. Save it, and open it in a browser.</noscript>
<main></main>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script>
""")


def is_report(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm") and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            return file.read(len(_OPENING)) == _OPENING.encode()
    return False


def _asset(name: str) -> str:
    return files("groundwire.review").joinpath("static", name).read_text("utf-8")


def _hash(content: str) -> str:
    return f"'sha256-{b64encode(sha256(content.encode()).digest()).decode()}'"
