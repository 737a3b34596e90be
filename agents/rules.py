"""The rules of the game: starting, moving, catching, seeing and paying.

The Mesa agents, the compiled loop, planners and the solvers all call these functions, so they keep
to what compiled code can use. A *side* is all the pursuers or all the evaders, caught or not.
Whatever depends on the shape of the map is asked of the board.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from numpy.random import Generator

from .knowledge import Knowledge
from .learners.equations import pick
from .position import Piece

if TYPE_CHECKING:
    from ..model.settings.settings import Settings

Side = Sequence[Piece]
_OUT_OF_SIGHT = 1 << 40  # more than any two cells are apart
_BEAT = 10**12  # a steady speed is read as a decimal of twelve places


# Starting


def draw_starts(players: Side, rng: Generator) -> None:
    """Give each player a starting cell of its own."""
    placed = 0
    while placed < len(players):
        player = players[placed]
        point = rng.random() * len(player.start_cells)
        # What the cell leaves of the number is uniform again, so a pool needs no further draw.
        player.cell, player.pool_draw = int(player.start_cells[int(point)]), point - int(point)
        is_taken = False
        for earlier in range(placed):
            is_taken |= players[earlier].cell == player.cell
        placed += not is_taken


# Moving


def slip(player: Piece, rng: Generator) -> None:
    """With the player's `slip_chance`, replace its action by a random one."""
    if player.slip_chance:
        uniform = rng.random()
        player.exploring = uniform < player.slip_chance
        if player.exploring:
            player.action = pick(player.board.moves.shape[1], uniform / player.slip_chance)


def keeps_pace(settings: Settings, player: Piece, step: int, rng: Generator) -> bool:
    """Whether its move is carried out in this step, which is counted from 1."""
    speed = player.own.speed
    if speed == 1:
        return True
    return is_on_the_beat(speed, step) if settings.steady else rng.random() < speed


def is_on_the_beat(speed: float, step: int) -> bool:
    """Whether step × speed has just passed a whole number."""
    share = int(speed * _BEAT + 0.5)
    return step * share % _BEAT < share


def destination(player: Piece) -> int:
    """The cell to which its action leads. Against a wall, that is the one where it stands."""
    return int(player.board.moves[player.cell, player.action or 0])


def block(settings: Settings, players: Side, is_halfway: bool) -> None:
    """After the moves: put back any two that may not share or swap cells, until none do.

    In turns, only the side that has just moved can be put back. Halfway, that is the evaders.
    """
    any_blocked = settings.blocking
    while any_blocked:
        any_blocked = False
        for player in players:
            has_moved = not settings.turns or player.is_pursuer != is_halfway
            player.is_blocked = has_moved and _clashes(settings, player, players)
            any_blocked |= player.is_blocked
        for player in players:
            if player.is_blocked:
                player.cell = player.previous_cell


def _clashes(settings: Settings, player: Piece, players: Side) -> bool:
    if player.caught or player.cell == player.previous_cell:
        return False
    for other in players:
        is_mate = other.is_pursuer == player.is_pursuer
        can_block = other.number != player.number if is_mate else settings.surround
        if can_block and not other.caught and (player.cell == other.cell or swapped(player, other)):
            return True
    return False


def swapped(one: Piece, other: Piece) -> bool:
    """Whether two players have just exchanged cells."""
    return one.cell == other.previous_cell and other.cell == one.previous_cell


def has_decided(settings: Settings, player: Piece, is_halfway: bool) -> bool:
    """Whether it is an evader in turns that has not looked since it last decided."""
    return settings.turns and not player.is_pursuer and (player.caught or not is_halfway)


def swap_back(evaders: Side) -> None:
    """In turns, put the evaders as they were when they last decided. A second call undoes this."""
    for evader in evaders:
        evader.cell, evader.previous_cell = evader.previous_cell, evader.cell
        evader.caught, evader.was_caught = evader.was_caught, evader.caught


# Catching


def in_grasp(settings: Settings, pursuer: Piece, evader: Piece) -> bool:
    """Whether this step's moves have brought an evader into a pursuer's grasp."""
    if settings.surround:
        is_beside = False
        for action in range(pursuer.board.ways):
            is_beside |= pursuer.board.moves[evader.cell, action] == pursuer.cell
        return is_beside and pursuer.cell != evader.cell
    if pursuer.cell == evader.cell or (settings.swap_captures and swapped(pursuer, evader)):
        return True
    return pursuer.own.capture_range > 0 and pursuer.board.catches[pursuer.cell, evader.cell]


def is_held(settings: Settings, evader: Piece, pursuers: Side, captors: int) -> bool:
    """Whether an evader is caught, if so many of the pursuers have it in their grasp."""
    if not settings.surround:
        return captors >= settings.captors
    for action in range(evader.board.ways):
        way_out = evader.board.moves[evader.cell, action]
        is_closed = way_out == evader.cell
        for pursuer in pursuers:
            is_closed |= pursuer.cell == way_out
        if not is_closed:
            return False
    return True


def catch(settings: Settings, evader: Piece, pursuers: Side) -> int:
    """Catch a free evader if it is held. Returns the number of its first captor, or else 0."""
    captors = first = 0
    for pursuer in pursuers:
        captors += in_grasp(settings, pursuer, evader)
    if is_held(settings, evader, pursuers, captors):
        evader.caught, evader.captures = True, 1
        for pursuer in pursuers:
            if in_grasp(settings, pursuer, evader):
                pursuer.captures += 1
                first = first or pursuer.number
    return first


def takes_part(player: Piece) -> bool:
    """Whether it has played in this step: it is free, or has only just been caught."""
    return not player.caught or player.captures > 0


def is_out(player: Piece, is_halfway: bool) -> bool:
    """Whether it has been caught in a step that is over."""
    return player.caught and not (is_halfway and player.captures > 0)


# Seeing


def shares_sight(settings: Settings, player: Piece) -> bool:
    """Whether a player sees with all the eyes of its side."""
    return settings.share_sight and player.is_pursuer


def glance(settings: Settings, side: Side, opponents: Side, rng: Generator) -> None:
    """Work out which of its opponents each player of a side has in sight."""
    for player in side:
        detection = player.own.detection
        for index, other in enumerate(opponents):
            if not (player.caught or other.caught):
                is_noticed = detection == 1 or rng.random() < detection
                player.senses.in_sight[index] = player.sees(other) & is_noticed
    if len(side) > 1 and shares_sight(settings, side[0]):
        for index in range(len(opponents)):
            is_spotted = False
            for player in side:
                is_spotted |= player.senses.in_sight[index]
            for player in side:
                player.senses.in_sight[index] = is_spotted


def chance_unseen(settings: Settings, player: Piece, side: Side, other: Piece) -> float:
    """The chance that `glance` leaves an opponent out of a player's sight."""
    chance = 1.0
    for mate in side:
        if (mate.number == player.number or shares_sight(settings, player)) and mate.sees(other):
            chance *= 1 - mate.own.detection
    return chance


def note_starts(settings: Settings, player: Piece, opponents: Side) -> None:
    """An opponent whose start is not known counts as last seen on the player's own cell."""
    senses = player.senses
    for index, other in enumerate(opponents):
        is_known = settings.known_start or player.is_told or senses.in_sight[index]
        senses.last_seen[index] = other.cell if is_known else player.cell
        senses.never_noticed[index], senses.has_belief[index] = not is_known, False


def note_sightings(
    settings: Settings, player: Piece, opponents: Side, track: Callable[..., int]
) -> None:
    """Bring up to date where a player takes each opponent to be. `track` makes any guesses."""
    senses = player.senses
    if player.guesses:
        _guess(player, opponents, track)
    for index, other in enumerate(opponents):
        in_sight, known = senses.in_sight[index], senses.last_seen[index]
        is_known = (in_sight | player.is_told) & (not other.caught)
        senses.last_seen[index] = other.cell if is_known else known
        if not (settings.known_start or other.caught):
            senses.never_noticed[index] &= not in_sight


def _guess(player: Piece, opponents: Side, track: Callable[..., int]) -> None:
    senses, board, detection = player.senses, player.board, player.own.detection
    for index, other in enumerate(opponents):
        if not (other.caught or senses.in_sight[index]):
            belief = senses.beliefs[index]
            if not senses.has_belief[index]:
                belief[:] = senses.never_noticed[index]
                belief[senses.last_seen[index]] = 1.0
            sees, distances = board.sees[player.cell], board.distances[player.cell]
            senses.last_seen[index] = int(track(belief, board.moves, sees, distances, detection))
        senses.has_belief[index] = not senses.in_sight[index]


def target_of(player: Piece, opponents: Side) -> int:
    """The index of the opponent to attend to: the nearest in sight, or else the nearest last seen.

    One that was never noticed comes last. On a tie, the one that was made first wins.
    """
    senses, target, least = player.senses, 0, 4 * _OUT_OF_SIGHT
    if len(opponents) > 1:
        for index, other in enumerate(opponents):
            doubt = 1 - senses.in_sight[index] + senses.never_noticed[index]
            rank = doubt * _OUT_OF_SIGHT + player.board.gap(player.cell, senses.last_seen[index])
            is_nearer = (rank < least) & (not other.caught)
            target, least = index if is_nearer else target, rank if is_nearer else least
    return target


# Paying


def pay(settings: Settings, captures: int) -> float:
    """The pursuers' reward for a step with so many captures."""
    return settings.capture_reward * captures if captures else settings.step_reward


def share_of(settings: Settings, player: Piece, reward: float, captures: int) -> float:
    """What one player gets of a step with this reward and so many captures. Evaders pay it."""
    if not settings.shared_reward:  # whatever a subclass has added to the reward is still shared
        reward = pay(settings, player.captures) + (reward - pay(settings, captures))
    return reward if player.is_pursuer else -reward


def shaping(
    settings: Settings, player: Piece, before: Knowledge, after: Knowledge, terminal: bool
) -> float:
    """γ Φ(S′) − Φ(S), where Φ falls with a pursuer's moves to its target (Ng and others, 1999)."""
    if not (settings.shaping and player.is_pursuer):
        return 0.0
    distances = player.board.distances
    then = -settings.shaping * int(distances[before.cell, before.target.cell])
    now = 0.0 if terminal else -settings.shaping * int(distances[after.cell, after.target.cell])
    return player.rates.gamma * now - then
