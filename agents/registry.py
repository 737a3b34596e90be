"""Find a pursuer, an evader or a state encoding by name, by file, or through an entry point.

All code that a setting names is loaded here, so here is the gate that keeps a stored file from
having code run: `only_named_code`.
"""

import hashlib
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from .errors import InputError, suggestion
from .support.paths import given_path

T = TypeVar("T", bound=type)


class UnnamedCode(InputError):
    """A stored file names code that the user has not named."""


class _Gate(NamedTuple):
    named: frozenset[str]
    refusal: Callable[[str, str], str]


_GATES: ContextVar[tuple[_Gate, ...]] = ContextVar("gates", default=())


def only_named_code(
    named: Iterable[str], refusal: Callable[[str, str], str]
) -> AbstractContextManager[None]:
    """While settings from a stored file are in use, load no file or module but those `named`.

    Each name is a normalised `file.py:Class` or `module:Class`, or a whole file or module.
    `refusal` makes the message from the setting and its text. An inner gate lifts no outer one.
    """
    return _behind((*_GATES.get(), _Gate(frozenset(named), refusal)))


def require_named(setting: str, spec: str) -> None:
    """Refuse a class, a file or a module that some gate does not let through."""
    for gate in _GATES.get():
        if gate.named.isdisjoint([spec, spec.rpartition(":")[0]]):
            raise UnnamedCode(gate.refusal(setting, spec))


@contextmanager
def _behind(gates: tuple[_Gate, ...]) -> Iterator[None]:
    token = _GATES.set(gates)
    try:
        yield
    finally:
        _GATES.reset(token)


class Registry:
    """The kinds that one setting can name. Nothing is imported until it is used."""

    def __init__(
        self, setting: str, built_in: dict[str, str], unlisted: dict[str, str] | None = None
    ) -> None:
        """`unlisted` kinds are built in too, but only a saved run has a reason to name them."""
        self.setting = setting
        self.built_in = {name: f"{__package__}.{where}" for name, where in built_in.items()}
        self._unlisted = unlisted or {}
        self._registered: dict[str, type] = {}

    def register(self, name: str) -> Callable[[T], T]:
        """A class decorator that gives a kind a name, in this process."""

        def decorate(cls: T) -> T:
            if not name.isidentifier() or name != name.lower():
                raise InputError(f"{name!r} must be one word in lower case.", about=self.setting)
            if name in self.names():
                raise InputError(f"the name {name!r} is already registered.", about=self.setting)
            self._registered[name] = cls
            return cls

        return decorate

    def is_built_in(self, name: str) -> bool:
        return name in self.built_in or name in self._unlisted

    def names(self) -> list[str]:
        """Every name: built in, installed, or registered in this process."""
        installed = [name for name, _ in _entry_points(self.setting)]
        return list(dict.fromkeys([*self.built_in, *installed, *self._registered]))

    def normalise(self, text: str, folder: Path | None = None) -> str:
        """Check a name, or make `file.py:Class` absolute. It runs no code."""
        if ":" in text:
            source, _, attribute = text.strip().rpartition(":")
            if source.endswith(".py"):
                source = given_path(source, folder).resolve()
            return f"{source}:{attribute}"
        name = text.strip().lower().replace("-", "_")
        if name.endswith(".py"):
            raise InputError(f"name the class too, as in {text}:MyClass.", about=self.setting)
        if name not in (*self.names(), *self._unlisted):
            raise InputError(
                f"{text!r} is unknown. {suggestion(name, self.names())}", about=self.setting
            )
        return name

    def load(self, spec: str) -> type:
        """The class that a name, `file.py:Class` or `module:Class` stands for."""
        spec = self.normalise(spec)
        if spec in self._registered:
            return self._registered[spec]
        where = spec if ":" in spec else self._sole_source(spec)
        source, _, attribute = where.rpartition(":")
        if ":" in spec:
            require_named(self.setting, spec)
        try:
            with _behind(()):  # what the user's own file names, the user has named
                module = load_file(Path(source)) if source.endswith(".py") else None
                module = module or pkgutil.resolve_name(source)
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
            raise InputError(f"cannot load {source}. {fault}", about=self.setting) from error
        found = getattr(module, attribute, None)
        if not isinstance(found, type):
            classes = [name for name, member in vars(module).items() if isinstance(member, type)]
            hint = suggestion(attribute, classes)
            raise InputError(f"{source} has no class {attribute!r}. {hint}", about=self.setting)
        return found

    def spec_of(self, cls: type) -> str:
        """The text that names a class in a saved run."""
        where = f"{cls.__module__}:{cls.__qualname__}"
        for name, source in self._offers():
            if source == where:
                return name
        file = None if where.startswith("pursuit.") else file_of(cls)
        return f"{file}:{cls.__qualname__}" if file else where

    def _offers(self) -> list[tuple[str, str]]:
        return [*self.built_in.items(), *self._unlisted.items(), *_entry_points(self.setting)]

    def _sole_source(self, name: str) -> str:
        sources = [source for offered, source in self._offers() if offered == name]
        if len(sources) > 1:
            both = " and ".join(sources)
            raise InputError(
                f"the name {name!r} is registered twice, by {both}.", about=self.setting
            )
        return sources[0]


@cache
def _entry_points(setting: str) -> list[tuple[str, str]]:
    return [(e.name.lower(), e.value) for e in entry_points(group=f"sarsa_pursuit.{setting}s")]


@cache
def service(name: str) -> Any:
    """What a later layer has registered in pyproject.toml, so that an earlier one can call it."""
    for registered in entry_points(group="sarsa_pursuit.services", name=name):
        return registered.load()
    raise InputError(f"The entry point {name!r} is missing. Install sarsa-pursuit again.")


def file_of(cls: type) -> Path | None:
    """The file that defines a class. One from a notebook or a prompt has none."""
    # In a sweep's worker the module is absent, and only the class's methods know where they were.
    scopes = (getattr(member, "__globals__", {}) for member in vars(cls).values())
    own = next((scope for scope in scopes if scope.get("__name__") == cls.__module__), {})
    own = own or getattr(sys.modules.get(cls.__module__), "__dict__", {})
    path = Path(own.get("__file__") or "")
    return path.resolve() if path.is_file() else None


def load_file(path: Path) -> ModuleType:
    """Run a Python file as a module, once for each version of its text."""
    source = path.read_bytes()
    name = f"pursuit_extension_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


_LEARNERS = {
    "sarsa": "learners.sarsa:Sarsa",
    "expected_sarsa": "learners.expected_sarsa:ExpectedSarsa",
    "q_learning": "learners.q_learning:QLearning",
    "sarsa_lambda": "learners.sarsa_lambda:SarsaLambda",
    "n_step_sarsa": "learners.n_step_sarsa:NStepSarsa",
    "double_q": "learners.double_q:DoubleQ",
    "replay_sarsa": "learners.replay_sarsa:ReplaySarsa",
    "linear_sarsa": "learners.portable:PortableSarsa",
    "minimax_q": "learners.minimax_q:MinimaxQ",
    "wolf_phc": "learners.wolf_phc:WolfPhc",
}
_UNLISTED = {
    "best_answer": "pursuit.agents.strategies.best_answer:BestAnswer",
    "shrinking_sarsa": "pursuit.batch.runs.shrinking_sarsa:ShrinkingSarsa",
}
PURSUERS = Registry(
    "pursuer",
    _LEARNERS
    | {
        "chase": "strategies.scripted:Chase",
        "cover": "strategies.cover:Cover",
        "random": "strategies.scripted:RandomWalk",
        "perfect": "strategies.perfect:PerfectPursuer",
    },
    _UNLISTED,
)
EVADERS = Registry(
    "evader",
    {
        "flee": "strategies.scripted:Flee",
        "random": "strategies.scripted:RandomWalk",
        "dodge": "strategies.scripted:Dodge",
        "hide": "strategies.scripted:Hide",
        "trailmax": "strategies.trailmax:TrailMax",
        "perfect": "strategies.perfect:PerfectEvader",
        "learner": "learners.sarsa:Sarsa",
        **_LEARNERS,
    },
    _UNLISTED,
)
STATES = Registry(
    "state",
    {
        "last_seen": "states.last_seen:LastSeen",
        "full": "states.last_seen:Full",
        "relative": "states.relative:Relative",
        "team": "states.team:Team",
        "joint": "states.joint:Joint",
        "search": "states.search:Search",
        "guess": "states.last_seen:Guess",
        "watched": "states.watched:Watched",
    },
)
REGISTRIES = {registry.setting: registry for registry in (PURSUERS, EVADERS, STATES)}
