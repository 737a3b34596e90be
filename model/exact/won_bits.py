"""The game in turns without chance: which positions the pursuers win within so many steps.

A position is one bit. Each cell of the evader has a *sheet* of them, with the last pursuer's cells
along a row, and a row for each way to place the others. The evader's move is an AND of sheets, and
a pursuer's is an OR of rows. For the last pursuer's move, the sheet is turned over.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..jit.functions import Table, compiled, shared
from .induction import on_all_cores

ONE, ALL = np.uint64(1), np.uint64(2**64 - 1)
_WORDS_A_CALL = 2**19


class Chase(NamedTuple):
    moves: Table
    grasps: Table
    """For each pursuer and each cell of the evader, a row with the cells from which it catches."""
    beats: Table
    """For each step of the cycle of steady speeds, whether each player moves."""
    is_symmetric: bool
    """Whether there are two pursuers, and it makes no difference which stands where."""


class Lengths(NamedTuple):
    """The steps that each position takes, in binary. They are 0 if it is not won."""

    digits: Table
    """For each word of each sheet, a word with each binary digit."""
    first_word: Table
    """Where each row of a sheet begins there, and last where the next sheet does."""


def words_for(cells: int) -> int:
    return -(-cells // 64)


def packed(rows: Table) -> Table:
    """Truth values along the last axis, as words."""
    padding = [(0, 0)] * (rows.ndim - 1) + [(0, -rows.shape[-1] % 64)]
    return np.packbits(np.pad(rows, padding), axis=-1, bitorder="little").view(np.uint64)


def first_words(cells: int, pursuers: int, is_symmetric: bool) -> Table:
    """Of a symmetric sheet, the words before the diagonal are left out."""
    skipped = np.arange(cells ** (pursuers - 1)) // 64 * is_symmetric
    return np.append(0, np.cumsum(words_for(cells) - skipped)) - np.append(skipped, 0)


def rounds(chase: Chase, lengths: Lengths) -> Iterator[Table]:
    """The sheets of the positions that are won within 1, 2, … steps, until they grow no more."""
    (pursuers, cells, words), beats = chase.grasps.shape, len(chase.beats)
    size, together = cells ** (pursuers - 1) * words, 64 if pursuers == 1 else 1
    won, before = np.zeros((2, beats, cells, size), np.uint64)
    grew, steps = np.ones((beats, cells), bool), 0
    block = together * max(1, _WORDS_A_CALL // (size * together * beats))
    with on_all_cores(cells, block) as spread:
        while grew.any():
            steps, before, won, had_grown, grew = steps + 1, won, before, grew, np.zeros_like(grew)
            spread(_step, chase, lengths, steps, together, before, won, had_grown, grew)
            yield won[0]


@compiled()
def _step(
    chase: Chase,
    lengths: Lengths,
    steps: int,
    together: int,
    before: Table,
    won: Table,
    had_grown: Table,
    grew: Table,
    first: int,
    last: int,
) -> None:
    """The sheets of a lone pursuer have one row each, so many are worked on `together`."""
    beats, cells, size = won.shape
    words = chase.grasps.shape[2]
    room = np.zeros((2, words_of_bands(together * size, words)), np.uint64)
    for beat in range(beats):
        onward = (beat + 1) % beats
        for start in range(first, last, together):
            end, sheets, spare, is_stale = min(start + together, cells), room[0], room[1], False
            for cell in range(start, end):
                is_stale |= had_grown[onward, cell] | had_grown[beat, cell]
                for to in chase.moves[cell]:
                    is_stale |= had_grown[onward, to]
            if not is_stale:
                continue
            for cell in range(start, end):
                sheet = sheets[(cell - start) * size :][:size]
                _evade(chase, chase.beats[beat, -1], before[onward], cell, sheet, spare[:size])
            sheets = _pursue(chase, chase.beats[beat], size, sheets, spare)
            for cell in range(start, end):
                sheet, place = sheets[(cell - start) * size :], beat * cells + cell
                grew[beat, cell] = _keep(chase, sheet, before[beat, cell], won[beat, cell])
                if grew[beat, cell] and len(lengths.digits):
                    _note(chase, lengths, place, steps, before[beat, cell], won[beat, cell])


@shared
def words_of_bands(size: int, words: int) -> int:
    """So many words, rounded up to whole bands of 64 rows."""
    return -(-size // (64 * words)) * 64 * words


@compiled(allocates=False)
def _evade(chase: Chase, moves: bool, won: Table, cell: int, sheet: Table, spare: Table) -> None:
    """Where the pursuers, having moved, have caught the evader or win whatever it does."""
    for word in range(len(sheet)):
        sheet[word] = ALL
    for action in range(chase.moves.shape[1] if moves else 1):
        to, is_new = chase.moves[cell, action] if moves else cell, True
        for earlier in range(action):
            is_new &= chase.moves[cell, earlier] != to
        if is_new:
            keep_won(chase, won[to], to, sheet, spare)
    _add_captures(chase, cell, sheet)


@compiled(allocates=False)
def keep_won(chase: Chase, won: Table, cell: int, sheet: Table, spare: Table) -> None:
    """Keep only the positions in which an evader that goes to this cell is caught, or loses."""
    for word in range(len(sheet)):
        spare[word] = won[word]
    _add_captures(chase, cell, spare)
    for word in range(len(sheet)):
        sheet[word] &= spare[word]


@compiled(allocates=False)
def _add_captures(chase: Chase, evader: int, sheet: Table) -> None:
    pursuers, cells, words = chase.grasps.shape
    for word in range(words):
        grasp = chase.grasps[pursuers - 1, evader, word]
        if grasp:
            for place in range(word, len(sheet), words):
                sheet[place] |= grasp
    width = words
    for pursuer in range(pursuers - 2, -1, -1):
        for cell in range(cells):
            if has_bit(chase.grasps[pursuer, evader], cell):
                for start in range(cell * width, len(sheet), cells * width):
                    for place in range(start, start + width):
                        sheet[place] = ALL
        width *= cells


@shared
def has_bit(words: Table, place: int) -> bool:
    return (words[place >> 6] >> np.uint64(place & 63)) & ONE == ONE


@compiled()
def _pursue(chase: Chase, moving: Table, size: int, sheets: Table, spare: Table) -> Table:
    """Each pursuer's move has a pass of its own, so the work is a sum and not a product."""
    pursuers, cells, words = chase.grasps.shape
    width, bands = words, len(sheets) // (64 * words)
    for pursuer in range(pursuers - 2, -1, -1):
        if moving[pursuer]:
            for start in range(0, size, cells * width):
                _move_rows(chase.moves, width, sheets[start:], spare[start:])
            sheets, spare = spare, sheets
        width *= cells
    if not moving[pursuers - 1]:
        return sheets
    _turn_over(sheets, bands, words, spare)
    _move_rows(chase.moves, bands, spare, sheets)
    if chase.is_symmetric:
        return sheets
    _turn_over(sheets, words, bands, spare)
    return spare


@compiled(allocates=False)
def _move_rows(moves: Table, width: int, rows: Table, into: Table) -> None:
    """A cell's row becomes the OR of those that it leads to. Five at a time is quickest."""
    last = moves.shape[1] - 1
    for cell in range(len(moves)):
        row, to = into[cell * width :], moves[cell]
        for action in range(0, last + 1, 5):
            a, b = rows[to[action] * width :], rows[to[min(action + 1, last)] * width :]
            c, d = (
                rows[to[min(action + 2, last)] * width :],
                rows[to[min(action + 3, last)] * width :],
            )
            e, kept = rows[to[min(action + 4, last)] * width :], ALL if action else np.uint64(0)
            for word in range(width):
                row[word] = row[word] & kept | a[word] | b[word] | c[word] | d[word] | e[word]


@compiled(allocates=False)
def _turn_over(sheet: Table, bands: int, words: int, into: Table) -> None:
    """Transpose a matrix of bits, which is spoilt. Halves of each 64 × 64 block change places."""
    half, mask = 32, np.uint64(2**32 - 1)
    while half:
        shift, run = np.uint64(half), half * words
        for start in range(0, 64 * bands * words, 2 * run):
            upper, lower = sheet[start:], sheet[start + run :]
            for word in range(run):
                differing = ((upper[word] >> shift) ^ lower[word]) & mask
                upper[word] ^= differing << shift
                lower[word] ^= differing
        half >>= 1
        mask ^= mask << np.uint64(half)
    for word in range(words):
        for row in range(64):
            source, target = sheet[row * words + word :], into[(64 * word + row) * bands :]
            for band in range(bands):
                target[band] = source[np.uint64(64 * words * band)]


@compiled(allocates=False)
def _keep(chase: Chase, sheet: Table, before: Table, won: Table) -> bool:
    """Copy a sheet, without the bits beyond the last cell. Returns whether it has grown."""
    _, cells, words = chase.grasps.shape
    for word in range(words - 1, len(won), words):
        sheet[word] &= ALL >> np.uint64(64 * words - cells)
    news = np.uint64(0)
    for word in range(len(won)):
        won[word] = sheet[word]
        news |= sheet[word] ^ before[word]
    return news != 0


@compiled(allocates=False)
def _note(
    chase: Chase, lengths: Lengths, sheet: int, steps: int, before: Table, won: Table
) -> None:
    words, digits = chase.grasps.shape[2], lengths.digits[sheet * lengths.first_word[-1] :]
    for row in range(len(won) // words):
        now, then = won[row * words :], before[row * words :]
        for word in range(row >> 6 if chase.is_symmetric else 0, words):
            news = now[word] ^ then[word]
            if news:
                place, rest = np.uint64(lengths.first_word[row] + word), steps
                while rest:  # each digit that is 1
                    digits[place, _ones_in(np.uint64((rest & -rest) - 1))] |= news
                    rest &= rest - 1


@shared
def length_of(chase: Chase, lengths: Lengths, sheet: int, row: int, cell: int) -> int:
    if chase.is_symmetric and cell < row:
        row, cell = cell, row
    word = sheet * lengths.first_word[-1] + lengths.first_word[row] + (cell >> 6)
    steps = 0
    for digit in range(lengths.digits.shape[1]):
        steps |= int(has_bit(lengths.digits[word, digit:], cell & 63)) << digit
    return steps


@compiled()
def count_starts(
    chase: Chase, lengths: Lengths, starts: Table, totals: Table, first: int, last: int
) -> None:
    """For each cell of the evader: the starts, those that are won, and the sum of their lengths.

    `starts` has a row of bits for each side. No two players start on one cell.
    """
    pursuers, cells, words = chase.grasps.shape
    for evader in range(first, last):
        for row in range(cells ** (pursuers - 1) * has_bit(starts[1], evader)):
            free, rest, is_a_start = starts[0].copy(), row, True
            free[evader >> 6] &= ~(ONE << np.uint64(evader & 63))
            for _ in range(pursuers - 1):
                rest, cell = divmod(rest, cells)
                is_a_start &= has_bit(free, cell)
                free[cell >> 6] &= ~(ONE << np.uint64(cell & 63))
            skipped = row >> 6 if chase.is_symmetric else 0
            free[skipped] &= ALL << np.uint64(row & 63 if chase.is_symmetric else 0)
            for word in range(skipped, words * is_a_start):
                place, won = evader * lengths.first_word[-1] + lengths.first_word[row], np.uint64(0)
                for digit, bits in enumerate(lengths.digits[place + word]):
                    totals[evader, 2] += _ones_in(bits & free[word]) << digit
                    won |= bits & free[word]
                totals[evader, 0] += _ones_in(free[word])
                totals[evader, 1] += _ones_in(won)


@shared
def _ones_in(word: np.uint64) -> int:
    """By adding up neighbouring bits, pairs and fours, and then the bytes."""
    word -= (word >> ONE) & ALL // np.uint64(3)
    word = (word & ALL // np.uint64(5)) + ((word >> np.uint64(2)) & ALL // np.uint64(5))
    word = (word + (word >> np.uint64(4))) & ALL // np.uint64(17)
    return int(np.int64((word * (ALL // np.uint64(255))) >> np.uint64(56)))
