import ast
from pathlib import Path

import nbformat
import pytest

from tests.standins.papers import EuropePmc, Paper

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))

# Each runs as a last cell, with the notebook's variables.
CHECKS = {
    "first_answer": """
assert (storage.depot.name, storage.pallets.value) == ("harbour", 450)
assert {claim.verdict for claim in result.claims} == {"supported"}
assert doubted.verdict == "unsupported"
assert (profile.output.pallets.value, profile.output.manager) == (80, None)
""",
    "dates_disputes_and_papers": """
assert (dated.output, dated.claims[0].rivals[0].value) == ("Ana Reyes", "Tom Hale")
assert (disputed.output, disputed.claims[0].verdict) == (None, "disputed")
assert "Vitamin C" in paper.output and "10.5555/1" in paper.bibtex()
""",
    "validator": """
assert guess.output.kind == "broadcast"
assert [each.violation and each.violation.path for each in guess.attempts] == ["/kind", None]
""",
    "train_a_reranker": """
from safetensors.numpy import load_file
from groundwire.models.hub import weights_folder

folders = home / "reranker", weights_folder(report.options.base)
trained, base = (load_file(folder / "model.safetensors") for folder in folders)
assert (trained["classifier.weight"] != base["classifier.weight"]).any()
assert sample["negatives"] and sample["positive"] not in sample["negatives"]
best = max(result.sources, key=lambda source: source.score or 0)
assert best.score and best.url.endswith("shutil.txt")
""",
}
PRINTED = {"validator": ["Valid.", "in /kind:", "in /floors:", "in /height_m/quote:"]}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_kept_without_outputs_and_its_code_compiles(path):
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    assert cells
    for cell in cells:
        assert not cell.outputs
        compile(cell.source, path.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_with_no_key(path, monkeypatch):
    from nbclient import NotebookClient

    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS[path.stem]))
    with EuropePmc([Paper("Scurvy at sea", "Vitamin C prevents scurvy.")]) as service:
        monkeypatch.setenv("GROUNDWIRE_SEARCH_URL", service.url)
        NotebookClient(notebook, timeout=900).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.get("text", "") for output in outputs)
    assert [text for text in PRINTED.get(path.stem, ()) if text not in printed] == []
