"""The numbers and sentences of the smaller panels."""

from typing import Any

from ...model.drawing.images import loop_length
from ...model.settings.keys import ROLES
from ...model.settings.kinds import kinds_label
from ..commands.scenes import SCENES, lowest_alpha_for
from ..session.duel import TRIES, Duel
from ..session.experiment import Experiment
from ..session.recorder import Frame, Recorder, has_own_rates, has_tables
from ..session.session import Session
from ..session.words import KINDS
from . import counted, number
from .board import actions_of

Data = dict[str, Any]


def welcome_of(experiment: Experiment) -> Data:
    """Who chases whom, and the scenes."""
    settings, model = experiment.settings, experiment.model
    sides = []
    for role, team in zip(ROLES, (model.pursuers, model.evaders), strict=True):
        kinds = dict.fromkeys(KINDS.get(n, n) for n in map(kinds_label, settings.team(role)))
        who = f"The {role}" if len(team) == 1 else f"{len(team):,} {role}s"
        sides.append({"role": role, "who": who, "kinds": " + ".join(kinds)})
    if (found := experiment.worst_case) and experiment.faces_answer and not experiment.duel:
        sides[found.result["side"] == "pursuer"]["kinds"] = "the best answer"
    sides[1]["who"] = sides[1]["who"].lower()
    learns = any(map(has_tables, model.pursuers))
    verb = ("learn{} to catch" if learns else "hunt{}").format("s" * (len(model.pursuers) == 1))
    return {
        "sides": sides,
        "verb": verb,
        "map": settings.map.name,
        "pay": [
            f"{pay:+g}".replace("-", "−") for pay in (settings.capture_reward, settings.step_reward)
        ],
        "scenes": [{"name": name, "title": scene.title} for name, scene in SCENES.items()],
        "story": experiment.story,
    }


def clock_of(session: Session) -> Data:
    """What the clock needs to ask for the next frame, and what its controls show."""
    experiment, job = session.experiment, session.side_job or session.job
    recorder, duel = experiment.recorder, experiment.duel
    return {
        "revision": session.revision,
        "ticked": session.ticked,
        "playing": session.playing,
        "working": job is not None,
        "paced": bool(job and job.goal),
        "chunk": session.chunk,
        "ending": recorder.frame.over and ("capture" if recorder.frame.caught else "miss"),
        "caption": _own_result(duel) if duel else "" if job else caption(recorder),
        "recorded": len(recorder.frames) - 1,
        "back": recorder.back,
        "dueling": experiment.duel is not None,
    }


def _busy(session: Session) -> Data | None:
    if upload := session.upload:
        return {"label": "Uploading", "done": upload.received / upload.size}
    job = session.side_job or session.job
    return job and {"label": job.stage.label or job.label, "done": job.stage.done}


def _own_result(duel: Duel) -> str:
    frame = duel.recorder.frame
    if duel.role == "pursuer" or not duel.is_over:
        return caption(duel.recorder)
    if step := duel.recorder.model.episode.caught_step[0] or (frame.caught and frame.step):
        return f"You were caught in step {step:,}"
    return f"You got away, after {counted(frame.step, 'step')}"


def caption(recorder: Recorder) -> str:
    """What deserves a word: an ending, or a frozen pursuer that is going round and round."""
    frame = recorder.frame
    if frame.over:
        return _ending(frame)
    if recorder.back:
        return f"{counted(recorder.back, 'move' if recorder.model.settings.turns else 'step')} back"
    if not frame.step and len(recorder.frames) > 1 and recorder.frames[-2].over:
        return f"The last episode: {_ending(recorder.frames[-2]).lower()}"
    is_slowed = any(agent.speed < 1 for agent in recorder.model.pursuers)  # it may just be waiting
    if not (recorder.model.learning or recorder.viewer or is_slowed):
        loops = {loop_length(pose.trail) for pose in frame.poses if pose.role == "pursuer"}
        if loops == {1}:
            return "Stuck: the frozen policy keeps pushing against a wall"
        if all(loops):
            return "Stuck: the frozen policy is circling"
    return ""


def _ending(frame: Frame) -> str:
    if frame.caught:
        return f"Caught in step {frame.step:,}"
    return f"Missed after {counted(frame.step, 'step')}"


def seen_label(recorder: Recorder) -> str:
    watchers = [recorder.viewer] if recorder.viewer else recorder.model.pursuers
    if all(agent.is_told for agent in watchers):
        return "Known, unseen"
    return "Best guess" if any(agent.guesses for agent in watchers) else "Last seen"


def tools_of(session: Session) -> Data:
    """What a click on the board can change."""
    players = session.experiment.model.players
    placing = [
        {
            "id": f"place {place}",
            "label": f"Place {agent.role}" + (f" {agent.number}" if len(players) > 2 else ""),
        }
        for place, agent in enumerate(players)
    ]
    walls = [{"id": "wall", "label": "Edit walls"}]
    painting = [{"id": f"start {role}", "label": f"{role.title()}s' starts"} for role in ROLES]
    lists = {"Place an agent": placing} if len(players) > 2 else {}
    is_grid = not session.experiment.model.board.is_graph
    return {
        "chosen": session.tool,
        "buttons": walls * is_grid + ([] if lists else placing),
        "lists": lists | ({"Paint": painting} if is_grid else {}),
    }


def hint_of(session: Session) -> str:
    """What a click on the board will do."""
    experiment = session.experiment
    if experiment.duel:
        return ""
    match session.tool.split():
        case ["wall"]:
            return "Click a cell to add a wall, or to remove one."
        case ["start", role]:
            return f"Click the cells on which {role}s may start."
        case ["place", _]:
            return "Click the cell on which the agent is to start."
    agent = experiment.recorder.model.players[experiment.inspected]
    if experiment.picked is not None and agent.q_table is None:
        return "The member of the pool that is playing does not learn, so it has no policy."
    if experiment.faces_answer:
        return "This is a game against the best answer that was found."
    learns = has_tables(experiment.model.players[experiment.inspected])
    return "Click any cell to see the policy." if learns else ""


def status_of(session: Session) -> Data:
    experiment = session.experiment
    stalled = None if experiment.duel else experiment.stalled
    return {
        "metrics": list(_metrics(experiment).items()),
        "members": experiment.recorder.frame.members,
        "training": bool(session.job and session.job.goal),
        "growing": bool(session.job and session.job.goal and not experiment.frozen),
        "busy": _busy(session),
        "drafted": bool(session.draft),
        "episodes": number(session.options.settings.episodes),
        "stalled": stalled and {"role": stalled.role, "floor": f"{lowest_alpha_for(stalled):g}"},
    }


def _metrics(experiment: Experiment) -> dict[str, str]:
    frame, players = experiment.recorder.frame, experiment.model.players
    if duel := experiment.duel:
        own = {"Round": frame.episode, "Step": frame.step, "Your reward": duel.reward}
        return {name: number(value) for name, value in own.items()}
    (epsilon, alpha), agent = frame.rates[experiment.inspected], players[experiment.inspected]
    whose = f" of {agent.role} {agent.number}" if any(map(has_own_rates, players)) else ""
    return {
        "Frozen episode" if experiment.frozen else "Episode": number(frame.episode),
        "Step": number(frame.step),
        "Reward": number(frame.reward),
        f"ε{whose}": f"{epsilon:.3f}",
        f"α{whose}": f"{alpha:.3f}",
    }


def duel_of(session: Session, duel: Duel) -> Data:
    model = duel.recorder.model
    return {
        "role": duel.role,
        "over": duel.is_over,
        "scoring": duel.scoring,
        "untrained": not session.experiment.episodes and _faces_a_learner(duel),
        "actions": [action._asdict() for action in actions_of(model.board, duel.you.cell)],
        "sees_all": duel.you.is_told or (model.board.is_graph and duel.you.sight_range is None),
        "on_graph": model.board.is_graph,
        "rules": _rules_for(duel),
        "tries": TRIES,
        "scores": [
            {
                "name": name,
                "steps": number(score.steps / score.episodes, 1),
                "caught": f"{score.caught / score.episodes:.0%}",
            }
            for name, score in duel.scores.items()
            if score.episodes
        ],
    }


def _rules_for(duel: Duel) -> str:
    """How the person moves, under the rules that are in force."""
    you, settings = duel.you, duel.recorder.model.settings
    words = [
        "Click a neighbour to go there."
        if you.board.is_graph
        else "Use the arrow keys or the buttons."
    ]
    words += ["Home, End, Page Up and Page Down move diagonally."] * settings.diagonal
    words += ["The space bar stays put."] * settings.stay
    words += ["The pursuers move first." if settings.turns else "Everyone moves at once."]
    if you.speed < 1:
        how = "by a steady beat" if settings.steady else "by chance"
        words += [f"You are slow: {you.speed:.0%} of your moves are carried out, {how}."]
    return " ".join(words + ["The edges join."] * settings.torus)


def _faces_a_learner(duel: Duel) -> bool:
    opponents = (agent for agent in duel.recorder.model.players if agent.role != duel.role)
    return any(map(has_tables, opponents))
