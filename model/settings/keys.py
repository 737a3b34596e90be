"""The names under which values are given. No other code takes such a name apart."""

import re
from typing import Self

ROLES = ("pursuer", "evader")
_DOTTED = re.compile(
    r"(pursuer|evader|state)\.(?:(\d+)\.)?(?:(own|state)\.|member_([1-9]\d*)\.)?([A-Za-z_]\w*)"
)


class Key(str):
    """A setting's name, or a dotted one such as `evader.2.speed`. It is that text, with its parts.

    Attributes:
        owner: `pursuer`, `evader` or `state`. It is empty for a plain setting.
        number: the agent's, or None for its whole side.
        member: the place in a pool, from 1, as in `evader.member_2.fear`.
        part: `own` in `evader.own.speed`, which reaches the setting even if a class has such a
            parameter, and `state` in `evader.state.size`, a parameter of the agent's own state.
    """

    owner: str = ""
    number: int | None = None
    member: int | None = None
    part: str = ""
    name: str

    def __new__(cls, text: str) -> Self:
        if not (parts := _DOTTED.fullmatch(text)):
            key = super().__new__(cls, text)
            key.name = str(text)
            return key
        number, member = (int(each) if each else None for each in parts.group(2, 4))
        return cls.of(parts[1], number, parts[5], parts[3] or "", member)

    @classmethod
    def of(
        cls, owner: str, number: int | None, name: str, part: str = "", member: int | None = None
    ) -> Self:
        words = owner, number, f"member_{member}" if member else part or None, name
        key = super().__new__(cls, ".".join(str(word) for word in words if word is not None))
        key.owner, key.number, key.member, key.part, key.name = owner, number, member, part, name
        return key

    @property
    def is_of_a_state(self) -> bool:
        """Whether it is a parameter of a state."""
        return "state" in (self.owner, self.part)

    @property
    def subject(self) -> str:
        """What an own setting is about: `speed` for `evader.2.speed`, and `state` for its parts."""
        return "state" if self.is_of_a_state else self.name

    @property
    def field(self) -> str:
        """The plain setting that it is, or that names its owner."""
        return self.owner or self.name

    @property
    def narrowness(self) -> tuple[bool, ...]:
        """Of two keys that reach one player, the narrower has the greater."""
        is_numbered, is_own = self.number is not None, self.part == "own"
        return bool(self.owner), self.owner in ROLES, bool(self.member), is_numbered, is_own

    def reaches(self, role: str, number: int | None, member: int | None = None) -> bool:
        """Whether it is for this agent, and for this member of its pool."""
        if self.owner not in ROLES:
            return True
        return (
            self.owner == role and self.number in (None, number) and self.member in (None, member)
        )

    def for_whole_side(self) -> "Key":
        """`evader.2.member_1.fear` as `evader.fear`."""
        return Key.of(self.owner, None, self.name, self.part) if self.owner else self


def tidy_name(name: str) -> Key:
    """A name as people may type it: in either case, with hyphens or underscores."""
    owner, dot, parameter = name.strip().replace("-", "_").partition(".")
    return Key(owner.lower() + dot + parameter)
