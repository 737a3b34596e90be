"""Whatever a user's learner, state or strategy remembers is saved, or refused by name."""

import enum
import json
import math
import shutil
import threading
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import mesa
import numpy as np
import pytest
import remembering
from commands import contents, pursuit, refusal
from games import assert_same_run
from remembering import Cooling, Habit, Locking, Namesake, Numbering

from pursuit.agents import InputError, PursuerAgent, Strategy
from pursuit.agents.errors import PursuitWarning
from pursuit.batch import load_run, save_run
from pursuit.batch.runs.reuse import load_for_play
from pursuit.model import PursuitModel, check_extension
from pursuit.model.memory.codec import MemoryPacker, MemoryUnpacker

pytestmark = pytest.mark.filterwarnings("ignore:Using the slower")
QUICK = "--seed 1 --step-limit 30 --map open"


@pytest.fixture(autouse=True)
def own_file(in_scratch_folder, monkeypatch):
    shutil.copy(remembering.__file__, "own.py")
    monkeypatch.setattr("pursuit.batch.cli.runs.report_training", lambda *_, **__: None)


@pytest.mark.parametrize(
    "named",
    [
        {"pursuer": "own.py:Habit+own.py:Habit"},
        {"state": "own.py:Numbering", "n_pursuers": 2},
        {"pursuer": "own.py:Cooling"},
        {"pursuer": "own.py:Hindsight"},
        {"evader": "own.py:Namesake"},
    ],
    ids=str,
)
def test_a_run_with_memory_resumes_exactly(named):
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in named.items())
    pursuit(f"train {QUICK} {flags} --episodes 12 --out whole")
    pursuit(f"train {QUICK} {flags} --episodes 5 --out parts")
    pursuit(f"train {flags} --episodes 12 --out parts --resume")
    pursuit(f"train {flags} --config parts/config.toml --out again")
    for folder in ("parts", "again"):
        assert_same_run(load_run("whole", **named), load_run(folder, **named))


def test_objects_from_python_are_saved_with_their_first_parameters():
    named = {"pursuer": Cooling(0.5), "evader": Habit(), "state": Numbering()}
    model = PursuitModel(seed=0, step_limit=30, **named)
    model.train(4)
    save_run(model, "run")
    assert '"pursuer.temperature" = 0.5\n' in Path("run/config.toml").read_text()
    again = load_run("run", pursuer=Cooling, evader=Habit, state=Numbering)
    assert again.pursuers[0].strategy.temperature == model.pursuers[0].strategy.temperature < 0.5
    assert again.pursuers[0].encoding.index == model.pursuers[0].encoding.index
    assert again.evaders[0].strategy.tally.calls == model.steps


def test_memory_that_the_class_holds_is_saved():
    def defined():
        class Shared(Strategy):
            seen = Counter()  # noqa: RUF012

            def probabilities(self, knowledge):
                self.seen[knowledge.cell] += 1
                return [0.25] * 4

        return Shared

    model = PursuitModel(evader=defined(), step_limit=5)
    model.train(2)
    save_run(model, "run")
    assert load_run("run", evader=defined()).evaders[0].strategy.seen.total() == model.steps


def test_only_wander_and_trace_decay_are_handed_on():
    strategy = PursuitModel(evader=Namesake, gamma=0.5, wander=0.3).evaders[0].strategy
    assert (strategy.gamma, strategy.wander) == (3.0, 0.3)
    assert PursuitModel(evader=Namesake, **{"evader.gamma": "7"}).evaders[0].strategy.gamma == 7


def test_a_parameter_given_for_frozen_play_outweighs_saved_memory():
    pursuit(f"train {QUICK} --evader own.py:Bold --episodes 2 --out run")
    given = {"evader": "own.py:Bold", "evader.fear": 0.25}
    strategy = load_for_play(Path("run"), **given).evaders[0].strategy
    assert (strategy.fear, strategy.chances) == (0.25, [0.25, 0.75, 0, 0])
    assert strategy.calls == load_run("run", evader="own.py:Bold").steps


def test_what_cannot_be_saved_is_refused_by_name_and_nothing_is_written():
    assert "Locking.lock cannot be saved" in refusal("train --evader own.py:Locking --out run")
    with pytest.raises(InputError, match=r"Locking\.lock cannot be saved"):
        save_run(PursuitModel(evader=Locking), "run")
    model = PursuitModel()
    model.datacollector = mesa.DataCollector()
    with pytest.raises(InputError, match="datacollector"):
        save_run(model, "run")
    assert not Path("run").exists()
    for episodes in (1, 10**6):
        line = f"train --evader own.py:LockingLater --out run --episodes {episodes}"
        assert "LockingLater.lock" in refusal(line)
        assert not contents("run")


def test_the_check_looks_at_a_state_too():
    class Guarded(Numbering):
        def __init__(self):
            self.index, self.lock = {}, threading.Lock()

        def __deepcopy__(self, memo):
            return Guarded()

    assert "Guarded.lock cannot be saved" in " ".join(check_extension(state=Guarded, step_limit=5))


def test_getstate_leaves_an_attribute_to_the_constructor():
    class Careful(Locking):
        def __getstate__(self):
            return {name: value for name, value in vars(self).items() if name != "lock"}

    save_run(PursuitModel(evader=Careful), "run")
    assert not load_run("run", evader=Careful).evaders[0].strategy.lock.locked()


Pair = namedtuple("Pair", "first second")
Mood = enum.Enum("Mood", "calm wild")


@dataclass(slots=True, frozen=True)
class Slotted:
    number: int


class Mentions:
    def all(self):
        return Pair, Mood, Slotted, int, max, math.sqrt


def through_json(value):
    packer = MemoryPacker([Mentions], {})
    text = json.dumps(packer.pack(value))
    return MemoryUnpacker([Mentions], {}.get, packer.arrays.__getitem__).unpack(json.loads(text))


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 2**70, -math.inf, math.nan, 1j, "é", b"\0", range(3), Path("a")],
        {(1, 2): {3}, frozenset([4]): np.float32(0.1), 5: np.uint8(200)},
        [Counter("aab"), OrderedDict(b=1, a=2), deque([1, 2], 2), defaultdict(int, a=1)],
        [Pair(1, [2]), Mood.wild, Slotted(3), math.sqrt, partial(max, 1)],
        [np.arange(500.0)[::-2], np.zeros((0, 2)), np.array(["a"]), np.eye(2, dtype=bool)],
    ],
)
def test_a_value_comes_back_with_its_types(value):
    assert repr(through_json(value)) == repr(value)


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
def test_a_generator_of_its_own_carries_on(make):
    (rng := make(1)).normal()
    assert through_json(rng).normal(size=3).tolist() == rng.normal(size=3).tolist()


def test_what_was_one_object_stays_one():
    table, loop = np.zeros((2, 2)), []
    loop.append(loop)
    table, again, row, loop = through_json([table, table, table[1], loop])
    row[0] = 5
    assert again is table
    assert table.tolist() == [[0, 0], [5, 0]]
    assert loop[0] is loop


@pytest.mark.parametrize("packed", [["code", "os.system"], ["object", "subprocess.Popen", 0, 0]])
def test_memory_brings_in_no_code_that_the_class_does_not_mention(packed):
    with pytest.raises(InputError, match="no longer mentions"):
        MemoryUnpacker([Mentions], {}.get, {}.get).unpack(packed)


@pytest.mark.parametrize("name", ["MT19937", "Philox", "SFC64", "PCG64DXSM"])
def test_another_bit_generator(name):
    model = PursuitModel(seed=0, step_limit=20, engine="mesa")
    model.rng = np.random.Generator(getattr(np.random, name)(5))
    model.train(2)
    save_run(model, "run")
    assert load_run("run").rng.random(9).tolist() == model.rng.random(9).tolist()


def test_edited_code_is_not_resumed_but_a_comment_or_a_move_is_harmless():
    pursuit(f"train {QUICK} --pursuer own.py:Cooling --episodes 3 --out run")
    source = Path("own.py").read_text()
    Path("moved.py").write_text(f"# A comment.\n{source}")
    pursuit("train --pursuer moved.py:Cooling --episodes 4 --out run --resume")
    Path("own.py").write_text(source.replace("0.9999", "0.5"))
    before = contents("run")
    said = refusal("train --pursuer own.py:Cooling --episodes 5 --out run --resume")
    assert "Cooling has been edited" in said
    assert contents("run") == before
    with pytest.warns(PursuitWarning, match="Cooling has been edited"):
        load_run("run", pursuer="own.py:Cooling")


def test_the_config_of_a_subclass_does_not_play_the_stock_rules():
    class Tiring(PursuerAgent):
        pass

    class Tired(PursuitModel):
        pursuer_class = Tiring

    save_run(Tired(), "run")
    shutil.copy("run/config.toml", "copy.toml")
    for config in ("run/config.toml", "copy.toml"):
        assert "classes=[Tired, Tiring]" in refusal("train --config", config)


def test_a_built_in_class_on_the_other_side_goes_by_its_registered_name():
    flee = type(PursuitModel().evaders[0].strategy)
    save_run(PursuitModel(pursuer=flee(0.2), seed=0, episodes=2), "run")
    assert 'pursuer = "evader:flee"' in Path("run/config.toml").read_text()
    assert load_run("run").pursuers[0].strategy == flee(0.2)
    pursuit("train --out run --resume")


@pytest.mark.parametrize("curve", [True, False])
def test_a_folder_that_never_held_a_run_is_left_alone(curve):
    Path("u").mkdir()
    Path("u/config.toml").write_text("episodes = 3\n")
    if curve:
        Path("u/curve.png").write_text("my own")
    before = contents("u")
    assert "--resume" not in refusal("train --out u")
    assert "no run to resume" in refusal("train --out u --resume")
    assert contents("u") == before


def test_memory_as_format_2_writes_it_stays_readable():
    text = """["list", ["object", "collections.Counter", null, ["dict"], "a", 2], ["again", 1],
        ["record", "Pair", 1, ["small", "<i2", [2], "01000200"]], ["code", "builtins.max"],
        ["object", "Slotted", null, ["list", 3]]]"""
    value = MemoryUnpacker([Mentions], {}.get, {}.get).unpack(json.loads(text))
    counts = Counter(a=2)
    assert repr(value) == repr([counts, counts, Pair(1, np.int16([1, 2])), max, Slotted(3)])


def test_a_global_that_changes_is_named_on_saving_and_on_opening():
    Path("counting.py").write_text(
        "from pursuit.agents import Strategy\n"
        "calls, seen, CHANCES = 0, [], [0.25] * 4\n"
        "class Counting(Strategy):\n"
        "    def probabilities(self, knowledge):\n"
        "        global calls\n"
        "        calls += 1\n"
        "        seen.append(knowledge.cell)\n"
        "        return CHANCES\n"
    )
    for command in (f"train {QUICK} --episodes 1 --out run", "evaluate run --episodes 1"):
        said = pursuit(command, "--evader", "counting.py:Counting").stderr
        assert said.count("global variable calls") == said.count("global variable seen") == 1
        assert "CHANCES" not in said


class Sorter(Strategy):
    def __init__(self):
        self.orders = [sorted(range(4), key=lambda a: -a) for _ in filter(lambda n: n, [1])]
        self.liking = lambda distance: 2 * distance


def test_a_lambda_has_one_label_under_every_python():
    packed = MemoryPacker([Sorter], {}).pack(Sorter().liking)
    assert packed[:2] == ["inner", "Sorter.__init__.<locals>.<lambda>() 3"]
    assert MemoryUnpacker([Sorter], {}.get, {}.get).unpack(packed)(4) == 8


class Keeper(Sorter):
    AWAY = (lambda distance: distance,)
    TOWARDS = tuple([lambda distance, k=k: -k * distance for k in (1, 2)])


def test_so_has_one_in_the_body_of_a_class():
    packer = MemoryPacker([Keeper], {})
    labels = [packer.pack(each)[1] for each in (*Keeper.TOWARDS, *Keeper.AWAY)]
    assert labels == ["Keeper.<lambda>[] 2", "Keeper.<lambda>[]", "Keeper.<lambda>[] 3"]
