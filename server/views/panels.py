"""The figures and sentences of the smaller panels."""

from typing import Any

from ...agents import Learner
from ...model.collector import scored_steps
from ...model.drawing.images import loop_length
from ...model.settings.declaration import FROZEN_EPISODES, ROLES, kinds_label
from ..lab.actions import actions_of
from ..lab.duel import TRIES, Duel
from ..lab.experiment import Experiment
from ..lab.lab import Lab
from ..lab.moment import Moment
from ..lab.scenes import SCENES
from ..lab.stage import Stage
from .text import counted, number

Data = dict[str, Any]


def header_of(lab: Lab) -> Data:
    question, upload = lab.question, lab.upload
    return {
        "message": lab.message,
        "question": question and question.change,
        "trained": question and counted(lab.experiment.episodes, "episode"),
        "received": upload and upload.received,
    }


def welcome_of(experiment: Experiment) -> Data:
    """Who chases whom, and the scenes."""
    settings, model = experiment.settings, experiment.model
    sides = []
    for role, team in zip(ROLES, (model.pursuers, model.evaders), strict=True):
        kinds = dict.fromkeys(kinds_label(spec) for spec in settings.team(role))
        who = f"The {role}" if len(team) == 1 else f"{len(team):,} {role}s"
        sides.append({"role": role, "who": who, "kinds": " + ".join(kinds)})
    sides[1]["who"] = sides[1]["who"].lower()
    learns = any(isinstance(agent.strategy, Learner) for agent in model.pursuers)
    verb = ("learn{} to catch" if learns else "hunt{}").format("s" * (len(model.pursuers) == 1))
    return {
        "sides": sides,
        "verb": verb,
        "map": settings.map.name,
        "scenes": [{"name": n, "title": s.title, "summary": s.summary} for n, s in SCENES.items()],
    }


def pulse_of(lab: Lab) -> Data:
    """What the clock needs to ask for the next frame, and what its controls show."""
    experiment, job, upload = lab.experiment, lab.aside or lab.job, lab.upload
    stage, busy = experiment.stage, None
    if upload:
        busy = {"label": "Uploading", "done": upload.received / upload.size}
    elif job and job.goal and job.done is None:
        busy = {"label": "Compiling, if this set-up is new", "done": None}
    elif job:
        busy = {"label": job.label, "done": job.done}
    return {
        "frame": lab.frame,
        "ticked": lab.ticked,
        "playing": lab.playing,
        "working": job is not None,
        "paced": bool(job and job.goal),
        "busy": busy,
        "parcel": lab.parcel,
        "ending": stage.moment.over and ("capture" if stage.moment.caught else "miss"),
        "happening": "" if job else happening(stage),
        "recorded": len(stage.moments) - 1,
        "back": stage.back,
        "dueling": experiment.duel is not None,
    }


def happening(stage: Stage) -> str:
    """What deserves a word: an ending, or a frozen pursuer that is going round and round."""
    moment = stage.moment
    if moment.over:
        return _ending(moment)
    if stage.back:
        return f"{counted(stage.back, 'step')} back"
    if not moment.step and len(stage.moments) > 1 and stage.moments[-2].over:
        return f"The last episode: {_ending(stage.moments[-2]).lower()}"
    if not (stage.model.learning or stage.viewer):
        loops = {loop_length(pose.trail) for pose in moment.poses if pose.role == "pursuer"}
        if loops == {1}:
            return "Stuck: the frozen policy keeps pushing against a wall"
        if all(loops):
            return "Stuck: the frozen policy is circling"
    return ""


def _ending(moment: Moment) -> str:
    if moment.caught:
        return f"Caught in step {moment.step:,}"
    return f"Missed after {counted(moment.step, 'step')}"


def seen_label(stage: Stage) -> str:
    guessing = any(agent.encoding and agent.encoding.tracks for agent in stage.model.pursuers)
    return "Best guess" if guessing and not stage.viewer else "Last seen"


def tools_of(lab: Lab) -> Data:
    """What a click on the board can do."""
    players = lab.experiment.model.players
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
        "chosen": lab.tool,
        "buttons": tools if lists else tools + placing,
        "lists": lists | {"Paint": painting},
    }


def status_of(lab: Lab) -> Data:
    experiment = lab.experiment
    moment, frozen = experiment.stage.moment, experiment.frozen
    name = "Round" if experiment.duel else "Frozen episode" if frozen else "Episode"
    figures = {
        name: number(moment.episode),
        "Step": number(moment.step),
        "Reward": number(moment.reward),
        "ε": f"{moment.epsilon:.3f}",
        "α": f"{moment.alpha:.3f}",
    }
    return {
        "figures": list(figures.items()),
        "learning": not frozen,
        "training": bool(lab.job and lab.job.goal),
        "drafted": bool(lab.draft),
        "episodes": number(lab.host.settings.episodes),
        "frozen_episodes": number(FROZEN_EPISODES),
        "tally": frozen and _frozen_tally(frozen),
    }


def _frozen_tally(stage: Stage) -> str:
    history, limit = stage.model.episode_record, stage.model.settings.step_limit
    if not len(history):
        return "Frozen so far: no episode has ended."
    won = history.column("caught")
    steps, caught = scored_steps(history.column("steps"), won, limit).mean(), won.mean()
    played = counted(len(history), "episode")
    return f"Frozen so far: {played}, {number(steps, 1)} steps, {caught:.0%} caught."


def duel_of(lab: Lab, duel: Duel) -> Data:
    model = duel.stage.model
    return {
        "role": duel.role,
        "over": model.episode.over or duel.you.caught,
        "scoring": lab.job is not None,
        "untrained": not lab.experiment.episodes and _faces_a_learner(duel),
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
    opponents = (agent for agent in duel.stage.model.players if agent.role != duel.role)
    return any(isinstance(agent.strategy, Learner) for agent in opponents)
