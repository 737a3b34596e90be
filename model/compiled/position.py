"""Turn a `Snapshot` into the compiled loop's state, and back. Every handover goes through here."""

from collections.abc import Sequence
from typing import Any

from ...agents.own_settings import RATES
from ..episode import Episode, plain_number
from ..snapshot import PlayerSnapshot, Snapshot
from .eligibility import Unsupported
from .state import NO_ACTION, GameState, Player

_AS_THEY_ARE = {
    "cell": int,
    "previous_cell": int,
    "caught": bool,
    "exploring": bool,
    "captures": int,
    "lot": float,
}
"""The fields of `PlayerSnapshot` that a `Player` has under the same name."""


def place(game: GameState, position: Snapshot) -> None:
    """Put the players where they stand in an episode that is in progress."""
    for player, saved in zip(game.players, position.players, strict=True):
        vars(player).update({n: kind(getattr(saved, n)) for n, kind in _AS_THEY_ARE.items()})
    game.take_members()
    for player, saved in zip(game.players, position.players, strict=True):
        player.action = int(saved.action or 0)
        has_plan = saved.plan and player.learns and not saved.caught
        player.plan, player.plan_exploring = (has_plan and saved.plan) or (NO_ACTION, False)
        if has_plan and player.plan not in range(game.moves.shape[1]):
            raise Unsupported("an agent's `plan` is not an action")
        if not player.is_pursuer:
            player.caught_by = position.episode.caught_by[player.number - 1]
            player.caught_step = position.episode.caught_step[player.number - 1]
        player.never_noticed[:] = player.has_belief[:] = False
        first = _opponents(game, player).start
        for other, cell, in_sight in saved.sightings:
            player.last_seen[other - first] = range(len(game.xy))[cell]
            player.in_sight[other - first] = in_sight
        for other in saved.never_noticed:
            player.never_noticed[other - first] = True
        for other, belief in saved.beliefs if player.tracks else ():
            player.has_belief[other - first], player.beliefs[other - first] = True, belief
    game.free = sum(not evader.caught for evader in game.evaders)


def snapshot_of(
    game: GameState, steps: int, episodes: int, states: Sequence[Any], is_plain: bool = True
) -> Snapshot:
    """The position, for a model that has made so many steps and episodes in all.

    The game `is_plain` unless a subclass has said how it ends.
    """
    shared = game.shared
    episode = Episode(
        float(shared.gamma),
        [int(evader.caught_by) for evader in game.evaders],
        [int(evader.caught_step) for evader in game.evaders],
        int(shared.steps),
        plain_number(shared.reward),
        plain_number(shared.last_reward),
        bool(shared.over),
    )
    if shared.over and shared.steps and not is_plain:
        episode.verdict = None if shared.won == episode.all_caught else shared.won
        episode.escaped = not shared.won and (shared.is_terminal or episode.all_caught)
    players = [_of_player(game, *pair) for pair in zip(game.players, states, strict=True)]
    return Snapshot(steps, episodes, float(shared.alpha), float(shared.epsilon), episode, players)


def _of_player(game: GameState, player: Player, state: Any) -> PlayerSnapshot:
    others = _opponents(game, player)
    plain: dict[str, Any] = {n: kind(getattr(player, n)) for n, kind in _AS_THEY_ARE.items()}
    return PlayerSnapshot(
        **plain,
        action=player.action,
        plan=None if player.plan == NO_ACTION else (int(player.plan), bool(player.plan_exploring)),
        sightings=[*zip(others, player.last_seen.tolist(), player.in_sight.tolist(), strict=True)],
        beliefs=[(others[i], player.beliefs[i].tolist()) for i in player.has_belief.nonzero()[0]],
        state=state,
        never_noticed=[others[i] for i in player.never_noticed.nonzero()[0]],
        rates={name: getattr(player, name) for name in RATES} if player.has_rates else None,
    )


def _opponents(game: GameState, player: Player) -> range:
    """Their places among all the players."""
    pursuers = len(game.pursuers)
    return range(pursuers, len(game.players)) if player.is_pursuer else range(pursuers)
