"""Set-ups that Hypothesis draws, for the tests of the two engines and of saving."""

from games import maps
from hypothesis import strategies as st

from pursuit.agents import STATES
from pursuit.agents.registry import REGISTRIES
from pursuit.model import load_map
from pursuit.model.settings.keys import ROLES

SHARE = st.sampled_from([0, 0.3, 0.9, 1])
# `perfect` takes few teams, and has tests of its own.
KINDS = {role: [n for n in REGISTRIES[role].built_in if n != "perfect"] for role in ROLES}
SMALL_STATES = [name for name in STATES.built_in if name != "joint"]
SETTINGS = st.fixed_dictionaries(
    {
        "map": maps(least=6)
        | maps(least=6)
        | st.sampled_from(["petersen", "streets:12:1"]).map(load_map),
        "seed": st.integers(0, 2**40),
        "pursuer": st.lists(st.sampled_from(KINDS["pursuer"]), min_size=1, max_size=3),
        "evader": st.lists(st.sampled_from(KINDS["evader"]), min_size=1, max_size=3),
        "state": st.sampled_from(SMALL_STATES),
        "step_limit": st.sampled_from([1, 7, 30]),
    },
    optional={
        **dict.fromkeys(["alpha", "alpha_decay", "alpha_min", "gamma", "gamma_decay"], SHARE),
        **dict.fromkeys(["epsilon", "epsilon_decay", "epsilon_min", "trace_decay"], SHARE),
        **dict.fromkeys(["wander", "evader_speed"], SHARE),
        **dict.fromkeys(["swap_captures", "share_sight", "share_q"], st.booleans()),
        "gamma_decay_after": st.integers(0, 5),
        "sight_range": st.sampled_from([0, 1.5, 3]),
        "capture_range": st.integers(0, 2),
        **dict.fromkeys(["diagonal", "stay", "blocking", "surround"], st.booleans()),
        **dict.fromkeys(["known_start", "shared_reward"], st.booleans()),
        **dict.fromkeys(["step_reward", "capture_reward"], st.sampled_from([-1, 0, 0.1, 10])),
        **dict.fromkeys(["turns", "steady", "torus"], st.booleans()),
        "sight_shape": st.sampled_from(["round", "square", "moves"]),
        "captors": st.integers(1, 3),
        "detection": SHARE,
        "shaping": st.sampled_from([0, 0.3, -2]),
    },
)


def without_contradictions(given):
    given = given | {"captors": min(given.get("captors", 1), len(given["pursuer"]))}
    if given.get("turns"):
        given |= {"swap_captures": False}
    if given["map"].nodes:
        given |= {"diagonal": False, "torus": False, "sight_shape": "moves"}
        given |= {"state": "search"} if given["state"] == "relative" else {}
    if given.get("surround"):
        return given | {"captors": 1, "capture_range": 0, "swap_captures": False}
    return given | {"capture_range": 1} if given.get("blocking") and given["captors"] > 1 else given


OF_THE_BODY = {
    "speed": SHARE,
    "detection": SHARE,
    "sight_range": st.sampled_from([0, 2, None]),
    "omniscient": st.booleans(),
}
OF_A_LEARNER = {
    **dict.fromkeys(["alpha", "alpha_decay", "alpha_min", "gamma", "gamma_decay"], SHARE),
    **dict.fromkeys(["epsilon", "epsilon_decay", "epsilon_min"], SHARE),
    "gamma_decay_after": st.integers(0, 5),
}
SCRIPTS = {"chase", "cover", "random", "flee", "dodge", "hide", "trailmax"}


@st.composite
def setups(draw):
    """Settings, and in about half of them pools, and settings for sides and for agents."""
    given = without_contradictions(draw(SETTINGS))
    if draw(st.booleans()):
        return given
    is_small = len(given["pursuer"] + given["evader"]) <= 3
    small = [name for name in SMALL_STATES if name != "relative" or not given["map"].nodes]
    states = st.sampled_from(small + ["joint"] * 3 * is_small)
    for role in "pursuer", "evader":
        team = given[role]
        for place in draw(st.sets(st.integers(0, len(team) - 1))):
            names = st.sampled_from(KINDS[role])
            team[place] = "|".join([team[place], *draw(st.lists(names, min_size=1, max_size=2))])
        for prefix, kinds in [
            (role, team),
            *((f"{role}.{n + 1}", [k]) for n, k in enumerate(team)),
        ]:
            names = dict(OF_THE_BODY)
            if role == "pursuer" and not given.get("surround"):
                names["capture_range"] = st.integers(1, 2)
            if {member for kind in kinds for member in kind.split("|")} - SCRIPTS:
                names |= OF_A_LEARNER | {"state": states}
            for name in draw(st.lists(st.sampled_from(sorted(names)), max_size=4, unique=True)):
                given[f"{prefix}.{name}"] = draw(names[name])
    return given
