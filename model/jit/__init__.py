"""Run the methods of plain Python objects as compiled code. It knows nothing of the game.

This folder alone touches Numba's internals. Start at `call`.
"""
