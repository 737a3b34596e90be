"""The example notebook runs in a real kernel, and its page takes commands."""

import nbformat
from commands import ROOT
from nbclient import NotebookClient

PRESS_NEXT_EPISODE = """
from ipywidgets.widgets.widget import _instances
(clock,) = [widget for widget in _instances.values() if widget.has_trait("clock")]
for _ in range(2):
    clock.vue_command({"do": "next_episode"})
model.episodes_done, clock.clock["caption"][:16]
"""


def test_the_example_notebook(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(ROOT / "examples/first_experiment.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell(PRESS_NEXT_EPISODE))
    NotebookClient(notebook, timeout=300).execute()
    board, plot, metrics, page, trained, pressed = (
        cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"
    )
    assert "image/png" in board.keys() & plot.keys()
    assert "capture_rate" in metrics["text/plain"]
    assert "application/vnd.jupyter.widget-view+json" in page
    assert "Warning" not in str(notebook.cells)
    assert trained["text/plain"] == "10000"
    assert pressed["text/plain"] == "(10001, 'The last episode')"
