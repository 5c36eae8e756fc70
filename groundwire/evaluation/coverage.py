"""What a higher `min_confidence` would buy: the share right against the share answered."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel

from groundwire.errors import InputError, SettingsError

_THRESHOLDS = (0, 0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_FORMATS = (".svg", ".png", ".pdf")


class Point(BaseModel):
    """If only answers of at least this confidence were given."""

    min_confidence: float
    answered: float
    right: float


def coverage(answers: Sequence[tuple[float | None, bool]], questions: int) -> list[Point]:
    """From each answer's confidence and mark. One that is unchecked goes above the default."""
    points = []
    for least in _THRESHOLDS:
        kept = [right for sure, right in answers if (0.5 if sure is None else sure) >= least]
        if kept:
            answered, right = len(kept) / questions, sum(kept) / len(kept)
            points.append(Point(min_confidence=least, answered=answered, right=right))
    # Of thresholds that keep the same answers, only the highest says anything.
    return list({point.answered: point for point in points}.values())


def check_plot(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"A plot's name must end in {', '.join(_FORMATS)}, unlike {path}.")
    if not find_spec("matplotlib"):
        raise SettingsError("A plot needs matplotlib. Install the extra: groundwire[plot].")


def plot(points: Sequence[Point], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([each.answered for each in points], [each.right for each in points], "o-")
    for each in points:
        place = each.answered, each.right
        axes.annotate(f"{each.min_confidence:g}", place, (4, 4), textcoords="offset points")
    axes.set(xlabel="Questions answered", ylabel="Answers right", title="By min_confidence")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    figure.savefig(path)
