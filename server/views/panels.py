"""The numbers and sentences of the smaller panels."""

from typing import Any

from ...agents.player import guesses, is_told
from ...model.collector import summarise
from ...model.drawing.images import loop_length
from ...model.settings.declaration import FROZEN_EPISODES, ROLES
from ...model.settings.kinds import kinds_label
from ..commands.scenes import SCENES
from ..session.duel import TRIES, Duel
from ..session.experiment import Experiment
from ..session.recorder import Frame, Recorder, has_tables
from ..session.session import Session
from . import counted, number
from .board import actions_of

Data = dict[str, Any]


def welcome_of(experiment: Experiment) -> Data:
    """Who chases whom, and the scenes."""
    settings, model = experiment.settings, experiment.model
    sides = []
    for role, team in zip(ROLES, (model.pursuers, model.evaders), strict=True):
        kinds = dict.fromkeys(kinds_label(spec) for spec in settings.team(role))
        who = f"The {role}" if len(team) == 1 else f"{len(team):,} {role}s"
        sides.append({"role": role, "who": who, "kinds": " + ".join(kinds)})
    sides[1]["who"] = sides[1]["who"].lower()
    learns = any(map(has_tables, model.pursuers))
    verb = ("learn{} to catch" if learns else "hunt{}").format("s" * (len(model.pursuers) == 1))
    return {
        "sides": sides,
        "verb": verb,
        "map": settings.map.name,
        "scenes": [{"name": n, "title": s.title, "summary": s.summary} for n, s in SCENES.items()],
    }


def clock_of(session: Session) -> Data:
    """What the clock needs to ask for the next frame, and what its controls show."""
    experiment, job, upload = session.experiment, session.side_job or session.job, session.upload
    recorder, busy = experiment.recorder, None
    if upload:
        busy = {"label": "Uploading", "done": upload.received / upload.size}
    elif job:
        busy = {"label": job.stage.label or job.label, "done": job.stage.done}
    return {
        "frame": session.revision,
        "ticked": session.ticked,
        "playing": session.playing,
        "working": job is not None,
        "paced": bool(job and job.goal),
        "busy": busy,
        "chunk": session.chunk,
        "ending": recorder.frame.over and ("capture" if recorder.frame.caught else "miss"),
        "caption": "" if job else caption(recorder),
        "recorded": len(recorder.frames) - 1,
        "back": recorder.back,
        "dueling": experiment.duel is not None,
    }


def caption(recorder: Recorder) -> str:
    """What deserves a word: an ending, or a frozen pursuer that is going round and round."""
    frame = recorder.frame
    if frame.over:
        return _ending(frame)
    if recorder.back:
        return f"{counted(recorder.back, 'step')} back"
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
    if all(map(is_told, watchers)):
        return "Known, unseen"
    return "Best guess" if any(map(guesses, watchers)) else "Last seen"


def tools_of(session: Session) -> Data:
    """What a click on the board can do."""
    players = session.experiment.model.players
    placing = [
        {
            "id": f"place {place}",
            "label": f"Place {agent.role}" + (f" {agent.number}" if len(players) > 2 else ""),
        }
        for place, agent in enumerate(players)
    ]
    tools = [{"id": "pick", "label": "Show policy"}, {"id": "wall", "label": "Edit walls"}]
    painting = [{"id": f"start {role}", "label": f"{role.title()}s' starts"} for role in ROLES]
    lists = {"Place an agent": placing} if len(players) > 2 else {}
    return {
        "chosen": session.tool,
        "buttons": tools if lists else tools + placing,
        "lists": lists | {"Paint": painting},
    }


def status_of(session: Session) -> Data:
    experiment = session.experiment
    frame, frozen = experiment.recorder.frame, experiment.frozen
    name = "Round" if experiment.duel else "Frozen episode" if frozen else "Episode"
    epsilon, alpha = frame.rates[experiment.inspected]
    players = experiment.model.players
    agent, differ = players[experiment.inspected], any(player._rates for player in players)
    whose = f" of {agent.role} {agent.number}" if differ else ""
    metrics = {
        name: number(frame.episode),
        "Step": number(frame.step),
        "Reward": number(frame.reward),
        f"ε{whose}": f"{epsilon:.3f}",
        f"α{whose}": f"{alpha:.3f}",
    }
    return {
        "metrics": list(metrics.items()),
        "members": frame.members,
        "learning": not frozen,
        "training": bool(session.job and session.job.goal),
        "drafted": bool(session.draft),
        "episodes": number(session.options.settings.episodes),
        "frozen_episodes": number(FROZEN_EPISODES),
        "tally": frozen and _frozen_tally(frozen),
    }


def _frozen_tally(recorder: Recorder) -> str:
    history, limit = recorder.model.episode_record, recorder.model.settings.step_limit
    if not len(history):
        return "Frozen so far: no episode has ended."
    means = summarise(history.model_vars, last=None, step_limit=limit)
    steps, caught = means["mean_steps"], means["capture_rate"]
    played = counted(len(history), "episode")
    return f"Frozen so far: {played}, {number(steps, 1)} steps, {caught:.0%} caught."


def duel_of(session: Session, duel: Duel) -> Data:
    model = duel.recorder.model
    return {
        "role": duel.role,
        "over": model.episode.over or duel.you.caught,
        "scoring": session.job is not None,
        "untrained": not session.experiment.episodes and _faces_a_learner(duel),
        "actions": [action._asdict() for action in actions_of(model.board)],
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


def _faces_a_learner(duel: Duel) -> bool:
    opponents = (agent for agent in duel.recorder.model.players if agent.role != duel.role)
    return any(map(has_tables, opponents))
