"""The page's figures and sentences, as plain data."""

from typing import Any

from ..agents.board import ACTION_NAMES
from ..model.collector import RECENT
from ..model.drawing.scene import loop_length
from ..model.pursuit_model import PursuitModel
from .lab import Lab


def status_of(lab: Lab) -> dict[str, Any]:
    model, episode, training = lab.model, lab.model.episode, lab.training
    figures = {
        "Episode"
        if model.learning
        else "Frozen episode": f"{model.episodes_done + (not episode.over):,}",
        "Step": f"{episode.steps:,}",
        "Reward": f"{episode.reward:,}".replace("-", "−"),
        "ε": f"{model.epsilon * model.learning:.3f}",
        "α": f"{model.alpha * model.learning:.3f}",
    }
    start = max(0, len(lab.history) - RECENT)
    reward, caught = (lab.history.column(name, start) for name in ("reward", "caught"))
    recent = len(reward) and (
        f"Last {len(reward):,}: reward {reward.mean():.1f}, caught {caught.mean():.1%}"
    )
    done = training and (model.episodes_done - training.start) / (training.goal - training.start)
    return {
        "figures": list(figures.items()),
        "learning": model.learning,
        "progress": done,
        "recent": (recent or "").replace("-", "−"),
    }


def happening(model: PursuitModel) -> str:
    """What deserves a word: an ending, or a frozen pursuer that is going round and round."""
    episode = model.episode
    if episode.over:
        return f"Caught in step {episode.steps:,}" if episode.caught else "Missed: out of steps"
    if not model.learning:
        loops = [loop_length(list(agent.trail)) for agent in model.pursuers]
        if all(loops):
            if set(loops) == {1}:
                return "Stuck in a loop: the frozen policy keeps pushing against a wall"
            return "Stuck in a loop: the frozen policy is circling"
    return ""


def insight_of(lab: Lab) -> dict[str, Any]:
    """The inspected pursuer's values in its current state, and why it moved as it did."""
    model = lab.model
    pursuer = model.pursuers[lab.inspected]
    insight: dict[str, Any] = {
        "pursuers": len(model.pursuers),
        "inspected": lab.inspected,
        "as_hidden": lab.as_hidden,
        "values": [],
        "state": "This pursuer does not learn, so it has no Q-values.",
        "move": "",
    }
    if pursuer.q_table is None or pursuer.visits is None:
        return insight
    if model.episode.steps and pursuer.action is not None:
        why = "exploring" if pursuer.exploring else "greedy"
        insight["move"] = f"Last move: {ACTION_NAMES[pursuer.action]}, {why}."
    if not pursuer.opponents:
        return insight | {"state": "Caught. This state is terminal, and its value is 0."}
    values, visits = pursuer.q_table[pursuer.state].tolist(), int(pursuer.visits[pursuer.state])
    low, high, target = min(values), max(values), pursuer.knowledge.target
    insight["values"] = [
        {
            "action": name,
            "text": f"{value:.2f}".replace("-", "−"),
            "share": 12 + 88 * (value - low) / ((high - low) or 1),
            "best": value == high,
        }
        for name, value in zip(ACTION_NAMES, values, strict=True)
    ]
    if pursuer.plan and not model.episode.over:
        why = "exploring" if pursuer.plan[1] else "greedy"
        insight["move"] += f" Next: {ACTION_NAMES[pursuer.plan[0]]}, {why}."
    where = "in sight at" if target.in_sight else "hidden, sought at"
    tried = f"Visits: {visits:,}." if visits else "Never visited: these values are not learned."
    state = f"At {pursuer.knowledge.pos}; evader {where} {target.pos}. {tried}"
    return insight | {"state": state, "tried": visits > 0}
