"""What a strategy, a learner and a state can each declare."""

from typing import ClassVar


class Part:
    compiled: ClassVar[bool] = False
    """Set this to have the class's methods compiled. A subclass that replaces one says it again."""
    omniscient: ClassVar[bool] = False
    """If true, the agent's knowledge holds opponents' true cells in place of last-seen ones."""
    tracks: ClassVar[bool] = False
    """If true, the agent's knowledge holds its best guess at each hidden opponent's cell."""
