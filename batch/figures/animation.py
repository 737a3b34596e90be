"""Animate a frozen episode as a GIF."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageChops, ImageDraw, ImageFont
from PIL.GifImagePlugin import getdata, getheader

from ...agents.errors import InputError
from ...model.drawing import palette
from ...model.drawing.images import draw_board
from ...model.episode import Episode
from ...model.evaluation import FrozenPlay, playing
from ...model.pursuit_model import PursuitModel
from ..files import atomic, require_free_file, signature

MOST_FRAMES = 1000
_CAPTION = 30  # pixels
_FRAME_MS, _PAUSE_MS = 220, 1400


def replay(
    model: PursuitModel, path: str | Path, seed: int = 0, step_limit: int | None = None
) -> Episode:
    """Write the frozen episode that `seed` names, by default to the model's limit or 1,000."""
    if step_limit is None:
        step_limit = min(model.settings.step_limit, MOST_FRAMES)
    require_free_file(path := Path(path), ".gif", "replay")
    if step_limit > MOST_FRAMES:
        raise InputError(f"an animation has at most {MOST_FRAMES:,} steps.", about="step_limit")
    with playing(model, FrozenPlay(1, step_limit, seed)) as loop, atomic(path) as file:
        _write_gif(((_frame(model), _duration(episode)) for episode in loop.steps()), file)
        return model.episode


def _write_gif(frames: Iterable[tuple[Image.Image, int]], file: BinaryIO) -> None:
    """Write each frame as it comes, with its milliseconds. Pillow's `save` would hold them all."""
    previous = None
    for frame, duration in frames:
        box = (previous and ImageChops.difference(previous, frame).getbbox()) or (0, 0, *frame.size)
        changed = frame.crop(box).quantize(128, dither=Image.Dither.NONE)
        if previous is None:
            header, _ = getheader(changed, info={"loop": 0, "comment": signature("replay")})
            file.writelines(header)
        file.writelines(getdata(changed, box[:2], duration=duration, include_color_table=True))
        previous = frame
    file.write(b";")  # the end of a GIF


def _duration(episode: Episode) -> int:
    if episode.over:
        return _PAUSE_MS
    return _FRAME_MS if episode.steps else _PAUSE_MS // 2


def _frame(model: PursuitModel) -> Image.Image:
    board, episode = draw_board(model), model.episode
    frame = Image.new("RGB", (max(board.width, 200), board.height + _CAPTION), "white")
    frame.paste(board)
    ending = f": {episode.ending}" if episode.over else ""
    caption, font = f"Step {episode.steps}{ending}", ImageFont.load_default(16)
    ImageDraw.Draw(frame).text((6, board.height + 6), caption, palette.INK, font)
    return frame
