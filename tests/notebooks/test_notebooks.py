from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
SHOWN = {
    "first_answer": ["route: search", "frozen fish."],
    "validator": ["Valid.", "in /kind", "in /floors", "in /height_m/quote", "Try 1 was dropped"],
}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_with_no_key(path, monkeypatch):
    monkeypatch.setenv("GROUNDWIRE_MODEL", "local:HuggingFaceTB/SmolLM2-135M-Instruct")
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=900).execute()
    shown = str([cell.get("outputs") for cell in notebook.cells])
    assert [text for text in SHOWN.get(path.stem, []) if text not in shown] == []
