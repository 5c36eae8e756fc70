import ast
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
SHOWN = {
    "first_answer": ["route: search", "frozen fish."],
    "validator": ["Valid.", "in /kind", "in /floors", "in /height_m/quote", "Try 1 was dropped"],
    "train_a_reranker": ["All held-out", "cannot be told from its base", "image/png", "negatives"],
}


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

    monkeypatch.setenv("GROUNDWIRE_MODEL", "local:HuggingFaceTB/SmolLM2-135M-Instruct")
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=900).execute()
    shown = str([cell.get("outputs") for cell in notebook.cells])
    assert [text for text in SHOWN[path.stem] if text not in shown] == []
