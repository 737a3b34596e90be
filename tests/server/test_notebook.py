"""The example notebook runs in a real kernel, and its page works in a real JupyterLab."""

import os
import secrets
import sys

import nbformat
import pytest
from browsing import Tab, download, metric, start_training
from commands import ROOT, free_port, listening, running, wait_until
from nbclient import NotebookClient
from playwright.sync_api import expect

PRESS_NEXT_EPISODE = """
from ipywidgets.widgets.widget import _instances
(clock,) = [widget for widget in _instances.values() if widget.has_trait("clock")]
for _ in range(2):
    clock.vue_command({"do": "next_episode"})
model.episodes_done, clock.clock["caption"][:16]
"""
RUN_CELL = """async (number) => {
  await jupyterapp.restored;
  const notebook = await jupyterapp.commands.execute("docmanager:open", { path: "lab.ipynb" });
  await notebook.sessionContext.ready;
  notebook.content.activeCellIndex = number;
  await jupyterapp.commands.execute("notebook:run-cell");
}"""


@pytest.mark.slow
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


@pytest.fixture
def jupyter_lab(tmp_path):
    """A server for this test's folder. It reads no one's settings, and asks no other host."""
    port, token = free_port(), secrets.token_hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    own = {name: str(tmp_path / ".jupyter") for name in folders} | {"JUPYTER_TOKEN": token}
    command = [
        *(
            sys.executable,
            "-m",
            "jupyterlab",
            "--no-browser",
            "--allow-root",
            "--expose-app-in-browser",
        ),
        *("--ip=127.0.0.1", f"--port={port}", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with running(command, env=os.environ | own) as server:
        wait_until(lambda: server.poll() is not None or listening(port))
        yield f"http://127.0.0.1:{port}", token
        server.terminate()  # so that it ends its kernel
        server.wait()


@pytest.mark.slow
@pytest.mark.xdist_group("tabs")
def test_the_page_in_jupyter_lab_works_on_the_notebooks_model(context, jupyter_lab):
    address, token = jupyter_lab
    cells = [
        "from pursuit.model import PursuitModel\n"
        "from pursuit.server import Laboratory\n"
        "model = PursuitModel(seed=0, engine='mesa', step_limit=5)\n"
        "Laboratory(model)",
        "f'{model.episodes_done} episodes are trained'",
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [*map(nbformat.v4.new_code_cell, cells)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), "lab.ipynb")
    context.request.get(f"{address}/lab?token={token}")  # which logs the browser in
    tab = Tab(context, address, may_fail_to_load=True)
    page = tab.open("#main")
    page.evaluate(RUN_CELL, 0)
    start_training(page, 7)
    expect(metric(page, "Episode")).to_have_text("7")
    expect(page.get_by_role("progressbar", name="Training")).to_have_count(0)
    assert download(page, "Map").count(b"#") == 10
    page.evaluate(RUN_CELL, 1)
    expect(page.get_by_text("7 episodes are trained")).to_be_attached()
    tab.close()
    assert tab.faults == []
