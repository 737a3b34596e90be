"""The compiled engine: the same game as the Mesa model, bit for bit, in Numba."""

from ..jit.hooks import trust

trust(__name__)
