"""What a model has been through that its settings do not say."""

from typing import Any, NamedTuple

Record = dict[str, Any]


class History(NamedTuple):
    ancestry: tuple[Record, ...] = ()
    """The runs whose tables this one went on from, the oldest first."""
    changes: tuple[str, ...] = ()
    """A sentence for each change of players since play began."""
    frozen_play: Record | None = None
    """How the frozen learning curve is measured: the fields of a `FrozenPlay`."""
    frozen_curve: tuple[Record, ...] = ()
