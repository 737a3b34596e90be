"""What has happened to a model that its settings do not tell."""

from typing import Any, NamedTuple

Record = dict[str, Any]
_LISTED_CHANGES = 4


class History(NamedTuple):
    ancestry: tuple[Record, ...] = ()
    """The runs whose tables this one went on from, the oldest first."""
    changes: tuple[str, ...] = ()
    """A sentence for each change of players since play began."""
    frozen_play: Record | None = None
    """How the frozen learning curve is measured: the fields of a `FrozenPlay`."""
    frozen_curve: tuple[Record, ...] = ()
    tallies: tuple[Record, ...] = ()
    """For each thing that has changed: its `words`, a `count`, and its last `line` of `changes`."""

    def with_change(self, episodes: int, who: str, what: str, in_general: str) -> "History":
        """After its first few changes, those of one thing share a sentence, which counts them."""
        words, changes = f"{who} {in_general}", [*self.changes]
        last = next((each for each in self.tallies if each["words"] == words), {"count": 0})
        count, sentence = last["count"] + 1, f"After {episodes:,} episodes, {who} {what}."
        if count <= _LISTED_CHANGES:
            line = len(changes)
            changes.append(sentence)
        else:
            line = last["line"]
            changes[line] = f"In all, {words} {count:,} times. {sentence}"
        others = [each for each in self.tallies if each is not last]
        tallies = (*others, {"words": words, "count": count, "line": line})
        return self._replace(changes=tuple(changes), tallies=tallies)
