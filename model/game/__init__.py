"""The parts of `PursuitModel`: its grid, schedule, roster and record, and how it is trained."""
