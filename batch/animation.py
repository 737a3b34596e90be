"""Animate a frozen episode as a GIF."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ..agents.errors import InputError
from ..model.drawing import palette
from ..model.drawing.render import draw_board
from ..model.episode import Episode
from ..model.play.evaluation import frozen
from ..model.pursuit_model import PursuitModel
from .files import atomic

MOST_FRAMES = 1000
_CAPTION = 30  # pixels
_FRAME_MS, _PAUSE_MS = 220, 1400


def animate(model: PursuitModel, path: Path, seed: int, step_limit: int) -> Episode:
    """Write the frozen episode that `seed` names."""
    if path.suffix.lower() != ".gif" or not path.parent.is_dir():
        raise InputError(f"--out: {path} must be a .gif file in a folder that exists.")
    if step_limit > MOST_FRAMES:
        raise InputError(f"step_limit: an animation has at most {MOST_FRAMES:,} steps.")
    with frozen(model, seed, step_limit):
        first, *rest = _frames(model)
        episode = model.episode
    durations = [_PAUSE_MS // 2, *[_FRAME_MS] * (len(rest) - 1), _PAUSE_MS]
    with atomic(path) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return episode


def _frames(model: PursuitModel) -> Iterator[Image.Image]:
    model.start_episode()
    yield _frame(model)
    while not model.episode.over:
        model.step()
        yield _frame(model)


def _frame(model: PursuitModel) -> Image.Image:
    board, episode = draw_board(model), model.episode
    frame = Image.new("RGB", (max(board.width, 200), board.height + _CAPTION), "white")
    frame.paste(board)
    ending = (": caught" if episode.caught else ": missed") if episode.over else ""
    caption, font = f"Step {episode.steps}{ending}", ImageFont.load_default(16)
    ImageDraw.Draw(frame).text((6, board.height + 6), caption, palette.INK, font)
    return frame.quantize(128, dither=Image.Dither.NONE)
