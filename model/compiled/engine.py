"""The game's loop, compiled. Each stage mirrors the `PlayerAgent` method of the same name.

Chance is drawn in the same order as there, which is what makes the two engines agree.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Table, compiled, shared, signed
from ...agents.knowledge import remoteness
from ...agents.replay import TERMINAL, replay_update
from ...agents.rules import (
    CAPTURE_REWARD,
    STEP_REWARD,
    best_value,
    decayed,
    epsilon_greedy,
    expected_value,
    td_update,
    trace_update,
)
from ...agents.states import (
    ALONE,
    DIRECTIONS,
    SPAN,
    WALL_PATTERNS,
    direction,
    offset_index,
    wall_pattern,
)
from ...agents.strategy import sample
from ...agents.tracking import track
from . import layout as lay
from .layout import NO_ACTION, Record, table_at

Generator = np.random.Generator


class World(NamedTuple):
    """Everything that the engine reads and writes. Pursuers come first in `players`."""

    rules: Record
    score: Record
    players: Table
    sightings: Table  # [observer, observed]
    beliefs: NDArray[np.float64]  # [observer, observed, cell]; empty unless someone tracks
    xy: NDArray[np.int32]
    moves: NDArray[np.uint32]
    sees: Table
    catches: NDArray[np.bool_]
    distances: NDArray[np.uint16]  # empty unless someone tracks


@compiled(allocates=False)
def play(
    world: World,
    rng: Generator,
    start_rng: Generator,
    steps: int,
    rows: Table,
    captures: NDArray[np.int64],
) -> None:
    """Play until `rows` is full of finished episodes, or `steps` steps have been made."""
    rules, score = world.rules, world.score
    while score.finished < len(rows) and score.played < steps:
        if score.over:
            _start_episode(world, start_rng)
        score.steps += 1
        score.played += 1
        score.last_reward = STEP_REWARD
        _decide(world, rng)
        _move(world, rng)
        _capture(world)
        _observe(world)
        _learn(world, rng)
        score.reward += score.last_reward
        if score.steps > rules.gamma_decay_after:
            score.gamma = decayed(score.gamma, rules.gamma_decay, 0.0)
        if score.steps >= rules.step_limit or score.free == 0:
            _end_episode(world, rows, captures)


@shared
def _start_episode(world: World, rng: Generator) -> None:
    players, score = world.players, world.score
    placed = 0
    while placed < len(players):
        players[placed].cell = int(rng.random() * len(world.moves))
        taken = False
        for earlier in range(placed):
            taken |= players[earlier].cell == players[placed].cell
        placed += not taken
    score.over, score.steps, score.reward, score.gamma = False, 0, 0, world.rules.gamma
    score.free = len(players) - world.rules.n_pursuers
    for me in range(len(players)):
        player = players[me]
        player.caught_by = player.caught_step = 0
        player.caught, player.plan = False, NO_ACTION
        if player.kind == lay.SARSA_LAMBDA:
            player.count = 0
        for other in range(player.first_opponent, player.last_opponent):
            world.sightings[me, other].cell = players[other].cell
    for me in range(len(players)):
        _look(world, me, True)


@shared
def _end_episode(world: World, rows: Table, captures: NDArray[np.int64]) -> None:
    rules, score = world.rules, world.score
    row = rows[score.finished]
    row.reward, row.steps, row.caught = score.reward, score.steps, score.free == 0
    for evader in range(captures.shape[1]):
        player = world.players[rules.n_pursuers + evader]
        captures[score.finished, evader, 0] = player.caught_by
        captures[score.finished, evader, 1] = player.caught_step
    if score.learning:
        row.epsilon_now, row.alpha_now = score.epsilon, score.alpha
        score.alpha = decayed(score.alpha, rules.alpha_decay, rules.alpha_min)
        score.epsilon = decayed(score.epsilon, rules.epsilon_decay, rules.epsilon_min)
    score.over = True
    score.finished += 1


@shared
def _decide(world: World, rng: Generator) -> None:
    for me in range(len(world.players)):
        player = world.players[me]
        if player.caught:
            continue
        if player.kind == lay.SCRIPTED:
            outcome = table_at(player.index, (player.states,), np.uint32)[player.state]
            chances = table_at(player.values, (outcome + 1, 4), np.float64)
            player.action = sample(chances[outcome], rng.random())
        else:
            if player.plan == NO_ACTION:
                _choose(world, player, rng)
            player.action, player.exploring = player.plan, player.plan_exploring


@shared
def _move(world: World, rng: Generator) -> None:
    speed = world.rules.evader_speed
    for me in range(len(world.players)):
        player = world.players[me]
        if player.caught:
            continue
        player.previous_cell = player.cell
        if speed == 1 or me < world.rules.n_pursuers or rng.random() < speed:
            player.cell = world.moves[player.cell, player.action]


@shared
def _capture(world: World) -> None:
    rules, score = world.rules, world.score
    for me in range(rules.n_pursuers):
        pursuer = world.players[me]
        for other in range(pursuer.first_opponent, pursuer.last_opponent):
            evader = world.players[other]
            if not evader.caught and (
                world.catches[pursuer.cell, evader.cell]
                or (
                    rules.swap_captures
                    and pursuer.cell == evader.previous_cell
                    and evader.cell == pursuer.previous_cell
                )
            ):
                evader.caught, evader.caught_by, evader.caught_step = True, me + 1, score.steps
                score.last_reward = max(score.last_reward, 0) + CAPTURE_REWARD
                score.free -= 1


@shared
def _observe(world: World) -> None:
    for me in range(len(world.players)):
        player = world.players[me]
        player.previous_state = player.state
        if not player.caught and world.score.free:
            _look(world, me, False)


@shared
def _look(world: World, me: int, starting: bool) -> None:
    """Update one player's sightings, and its state."""
    player = world.players[me]
    if player.last_opponent == player.first_opponent + 1:  # there is nothing to choose
        target, in_sight = _sight(world, me, player.first_opponent, starting)
    else:
        target, in_sight, nearest = 0, False, 1 << 62
        for other in range(player.first_opponent, player.last_opponent):
            if not world.players[other].caught:
                cell, visible = _sight(world, me, other, starting)
                dx, dy = _offset(world, player.cell, cell)
                if remoteness(dx, dy, visible) < nearest:
                    target, in_sight, nearest = cell, visible, remoteness(dx, dy, visible)
    player.state = _encode(world, me, target, in_sight)


@shared
def _sight(world: World, me: int, other: int, starting: bool) -> tuple[int, bool]:
    player, seen, cell = world.players[me], world.sightings[me, other], world.players[other].cell
    in_sight = world.sees[player.cell, cell]
    if player.shares_sight:
        for mate in range(world.rules.n_pursuers):
            in_sight |= world.sees[world.players[mate].cell, cell]
    # Arithmetic, where a branch on sight would often be mispredicted.
    informed = signed(in_sight) | signed(player.encoding == lay.FULL)
    known = signed(seen.cell) + (signed(cell) - signed(seen.cell)) * informed
    if player.encoding == lay.GUESS:
        if in_sight or starting:
            seen.tracked = False
        else:
            known = _guess(world, me, other)
    seen.cell, seen.in_sight = known, in_sight
    return known, in_sight


@shared
def _guess(world: World, me: int, other: int) -> int:
    seen, belief, own = world.sightings[me, other], world.beliefs[me, other], world.players[me].cell
    if not seen.tracked:
        for cell in range(len(belief)):
            belief[cell] = cell == seen.cell
        seen.tracked = True
    return track(belief, world.moves, world.sees[own], world.distances[own])


@shared
def _encode(world: World, me: int, target: int, in_sight: bool) -> int:
    """The state's place in a flat table."""
    player = world.players[me]
    if player.encoding == lay.RELATIVE:
        dx, dy = _offset(world, player.cell, target)
        state = (offset_index(dx) * SPAN + offset_index(dy)) * 2 + in_sight
        return state * WALL_PATTERNS + wall_pattern(world.moves, player.cell)
    state = (player.cell * len(world.moves) + target) * 2 + in_sight
    if player.encoding == lay.TEAM:
        side, nearest = ALONE, 1 << 62
        for mate in range(world.rules.n_pursuers):
            dx, dy = _offset(world, target, world.players[mate].cell)
            if mate != me and dx * dx + dy * dy < nearest:
                side, nearest = direction(dx, dy), dx * dx + dy * dy
        return state * DIRECTIONS + side
    return state


@shared
def _learn(world: World, rng: Generator) -> None:
    score = world.score
    for me in range(len(world.players)):
        player = world.players[me]
        if player.kind == lay.SCRIPTED or (player.caught and player.caught_step < score.steps):
            continue
        terminal = player.caught or score.free == 0
        if terminal:
            player.plan = NO_ACTION
        else:
            _choose(world, player, rng)
        if score.learning:
            reward = score.last_reward if me < world.rules.n_pursuers else -score.last_reward
            _update(world, player, reward, terminal, rng)
            table_at(player.index, (player.states,), np.int64)[player.previous_state] += 1


@shared
def _update(world: World, player: Record, reward: int, terminal: bool, rng: Generator) -> None:
    score, q = world.score, table_at(player.values, (player.states, 4), np.float64)
    state, action = signed(player.previous_state), player.action
    if player.kind == lay.REPLAY_SARSA:
        alone = world.rules.n_pursuers == 1 and score.free + max(reward, 0) // CAPTURE_REWARD == 1
        player.count = replay_update(
            q,
            table_at(player.memory, (player.memory_rows, 3), np.int64),
            player.count,
            (state, signed(action), reward, TERMINAL if terminal else signed(player.state)),
            (score.alpha, score.gamma, score.epsilon),
            (player.replays, player.imagines and alone, player.encoding == lay.GUESS),
            world.moves,
            world.sees,
            rng,
        )
        return

    if terminal:
        onward = 0.0
    elif player.kind == lay.EXPECTED_SARSA:
        onward = expected_value(q[player.state], score.epsilon)
    elif player.kind == lay.Q_LEARNING:
        onward = best_value(q[player.state])
    else:
        onward = q[player.state, player.plan]

    if player.kind == lay.SARSA_LAMBDA:
        player.count = trace_update(
            table_at(player.values, (4 * player.states,), np.float64),
            table_at(player.memory, (player.memory_rows, 2), np.float64),
            player.count,
            4 * state + action,
            score.alpha,
            reward + score.gamma * onward - q[state, action],
            score.gamma * player.trace_decay,
        )
    else:
        q[state, action] = td_update(q[state, action], score.alpha, reward, score.gamma, onward)


@shared
def _choose(world: World, player: Record, rng: Generator) -> None:
    epsilon = world.score.epsilon if world.score.learning else 0.0
    q = table_at(player.values, (player.states, 4), np.float64)
    player.plan, player.plan_exploring = epsilon_greedy(q[player.state], epsilon, rng.random())


@shared
def _offset(world: World, start: int, end: int) -> tuple[int, int]:
    return world.xy[end, 0] - world.xy[start, 0], world.xy[end, 1] - world.xy[start, 1]
