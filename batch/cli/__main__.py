"""`python -m pursuit.batch.cli`, for where the command is not on the path."""

from . import main

main(prog_name="pursuit")
