"""The browser page, the same in a notebook, and its board and curve for any SolaraViz."""

import lazy_loader

# The names in __init__.pyi load on first use, so that `pursuit --help` imports no heavy library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
