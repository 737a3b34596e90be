"""The compiled engine: the same game as the Mesa model, bit for bit, in Numba."""

from ...agents import position, rules
from ..jit.hooks import trust

for module in __name__, position.__name__, rules.__name__:
    trust(module)
