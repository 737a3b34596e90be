"""Run the methods of plain Python objects as compiled code. It knows nothing of the game.

Start at `call`. docs/architecture.md says what each module does.
"""
