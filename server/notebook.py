"""The page, in a cell of a notebook."""

from typing import Any

import solara

from ..model.pursuit_model import PursuitModel
from .lab.host import Host
from .lab.lab import Lab
from .page import LabPage


class Laboratory:
    """The page that `pursuit serve` shows, for a model of yours. End a cell with it to see it.

    What is trained in the page is trained in that model. A change of settings in the page starts
    a new model and leaves yours as it is; `model` is always the one in the page.
    """

    def __init__(self, model: PursuitModel | None = None) -> None:
        self._lab = Lab(Host.lending(model or PursuitModel()))
        self._widget, self._rendering = solara.render(LabPage(self._lab))

    @property
    def model(self) -> PursuitModel:
        return self._lab.experiment.model

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._widget._repr_mimebundle_(**options)
