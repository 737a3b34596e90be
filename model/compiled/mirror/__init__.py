"""Run the methods of plain Python objects as compiled code. It knows nothing of the game.

`packing` copies an object's attributes into 64-bit words, and copies changes back. `words` tells
Numba how to read and write them, and `members` makes `thing.name` work on them. `translation`
prepares a function for Numba, `checks` refuses what Numba would get wrong, and `linking` compiles.
"""
