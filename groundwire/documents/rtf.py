"""Rich Text Format."""

import re
from collections.abc import Iterator
from itertools import groupby

from striprtf.striprtf import rtf_to_text

from groundwire.documents.parts import File, Grid, GridCell, Part, joined_runs, stopping
from groundwire.documents.unseen import TINY_POINTS, WHITE, blends, warn_of_unseen

_TOKEN = re.compile(r"\\([a-z]+)(-?\d{1,9})? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_COLOURS = re.compile(r"\\colortbl([^}]*)")
_CHANNELS = re.compile(r"\\red(\d{1,3})\\green(\d{1,3})\\blue(\d{1,3})")
_HIDING = {"v", "deleted", "strike", "striked"}
_GROUNDS = {"highlight", "chcbpat", "cbpat", "clcbpat"}
_SHIFTS = {"super": 1, "sub": -1, "nosupersub": 0}
# Characters that Unicode sets aside for a program's own use.
_CELL, _ROW, _LEVEL, _RAISED, _LOWERED = "\ufdd5\ufdd6\ufdd7\ufdd8\ufdd9"
_MARKS = {"cell": _CELL, "row": f"{_ROW}\\par ", "nestcell": " ", "nestrow": " ", "footnote": " ["}
_ASIDES = {"header", "footer", "listtext", "pntext"}
_SHIFT_MARKS = (_LEVEL, _RAISED, _LOWERED)


def read(file: File) -> Iterator[Part]:
    text = rtf_to_text(  # type: ignore[no-untyped-call]
        "".join(_seen(file.content.decode("cp1252", "replace"), file)), errors="replace"
    )
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    lines: list[str] = []
    for line in stopping(text.split("\n")):
        if lines and _CELL in lines[-1] and _ROW not in lines[-1]:
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    for is_a_table, run in groupby(map(_with_shifts, lines), lambda line: _CELL in line):
        if is_a_table:
            yield Grid([list(map(GridCell, row.split(_CELL)[:-1])) for row in run])
        else:
            yield from (line.replace(_ROW, "") for line in run)


def _seen(source: str, file: File) -> Iterator[str]:
    """The library reads hidden text too, and keeps neither cells nor powers apart."""
    table = _COLOURS.search(source)
    entries = map(_CHANNELS.search, table[1].split(";") if table else ())
    colours = {n: tuple(map(float, found.groups())) for n, found in enumerate(entries) if found}
    states: list[dict[str, int]] = [{}]
    for token in stopping(_TOKEN.finditer(source.replace("\\*\\footnote", "\\footnote"))):
        word, number, state = token[1], int(token[2] or 1), states[-1]
        if token[0] == "{":
            states.append(state | {"footnote": 0})
        elif token[0] == "}":
            yield "]" * state.get("footnote", 0)
            states = states[:-1] or [{}]
        elif word == "plain":
            states[-1] = {key: state[key] for key in state.keys() & {*_GROUNDS, "footnote"}}
        elif word in _SHIFTS:
            state["shift"] = _SHIFTS[word]
        elif word in _HIDING or word in _GROUNDS or word in ("fs", "cf", "footnote"):
            state[word] = number
        if word in _MARKS or word in _ASIDES:
            yield _MARKS.get(word, " ")
        elif (
            token[0] in "{}" or token[0] == "\\*" or (word and word != "u") or not token[0].strip()
        ):
            yield token[0]
        elif _is_unseen(state, colours):
            warn_of_unseen(file.place)
        elif (shift := state.get("shift")) and token[0][0] != "\\":
            yield f"{_SHIFT_MARKS[shift]}{token[0]}{_LEVEL}"
        else:
            yield token[0]


def _is_unseen(state: dict[str, int], colours: dict[int, tuple[float, ...]]) -> bool:
    ground = None if any(map(state.get, _GROUNDS)) else WHITE
    is_tiny = 0 < state.get("fs", 24) / 2 <= TINY_POINTS
    return (
        any(map(state.get, _HIDING)) or is_tiny or blends(colours.get(state.get("cf", -1)), ground)
    )


def _with_shifts(line: str) -> str:
    pieces = re.split(f"([{_LEVEL}{_RAISED}{_LOWERED}])", _LEVEL + line)[1:]
    shifts = ({_RAISED: 1, _LOWERED: -1}.get(mark, 0) for mark in pieces[::2])
    return joined_runs(list(zip(pieces[1::2], shifts, strict=True)))
