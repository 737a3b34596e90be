"""Animate a frozen episode as a GIF."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont
from PIL.GifImagePlugin import getdata, getheader

from ...agents.errors import InputError
from ...agents.support.paths import given_path
from ...model.drawing import palette
from ...model.drawing.images import Painter
from ...model.frozen_play.evaluation import FrozenPlay, playing
from ...model.game.episode import Episode
from ...model.pursuit_model import PursuitModel
from ..files import atomic, require_free_file, signature

MOST_FRAMES = 1000
_CAPTION = 30  # pixels
_MOST_COLOURS = 128
_FRAME_MS, _PAUSE_MS = 220, 1400


def replay(
    model: PursuitModel, path: str | Path, seed: int = 0, step_limit: int | None = None
) -> Episode:
    """Write the frozen episode that `seed` names, by default to the model's limit or 1,000."""
    if step_limit is None:
        step_limit = min(model.settings.step_limit, MOST_FRAMES)
    require_free_file(path := given_path(path), ".gif", "replay")
    if step_limit > MOST_FRAMES:
        raise InputError(f"an animation has at most {MOST_FRAMES:,} steps.", about="step_limit")
    with playing(model, FrozenPlay(1, step_limit, seed)) as loop, atomic(path) as file:
        painter = Painter(model.settings.map)
        frames = ((_frame(painter.draw(model), now), _duration(now)) for now in loop.steps())
        _write_gif(frames, file)
        return model.episode


def _write_gif(frames: Iterable[tuple[Image.Image, int]], file: BinaryIO) -> None:
    """Write each frame as it comes, with its milliseconds. Pillow's `save` would hold them all."""
    previous = None
    for frame, duration in frames:
        box = (previous and ImageChops.difference(previous, frame).getbbox()) or (0, 0, *frame.size)
        changed = _with_palette(frame.crop(box))
        if previous is None:
            header, _ = getheader(changed, info={"loop": 0, "comment": signature("replay")})
            file.writelines(header)
        file.writelines(getdata(changed, box[:2], duration=duration, include_color_table=True))
        previous = frame
    file.write(b";")  # the end of a GIF


def _with_palette(image: Image.Image) -> Image.Image:
    """`quantize` is slow even when it can keep every colour, so it is asked only if it cannot."""
    pixels = np.frombuffer(image.tobytes("raw", "RGBX"), np.uint32)
    starts = np.append(0, np.flatnonzero(pixels[1:] != pixels[:-1]) + 1)  # of runs of one colour
    runs = pixels[starts]
    if len(colours := np.unique(runs)) > _MOST_COLOURS:
        return image.quantize(_MOST_COLOURS, dither=Image.Dither.NONE)
    numbers = (
        colours.searchsorted(runs).astype(np.uint8).repeat(np.diff(starts, append=len(pixels)))
    )
    result = Image.fromarray(numbers.reshape(image.height, image.width))
    result.putpalette(colours.view(np.uint8).reshape(-1, 4)[:, :3].tobytes())
    return result


def _duration(episode: Episode) -> int:
    if episode.over:
        return _PAUSE_MS
    return _FRAME_MS if episode.steps else _PAUSE_MS // 2


def _frame(board: Image.Image, episode: Episode) -> Image.Image:
    frame = Image.new("RGB", (max(board.width, 200), board.height + _CAPTION), "white")
    frame.paste(board)
    ending = f": {episode.ending}" if episode.over else ": the pursuers" * episode.is_halfway
    caption, font = f"Step {episode.steps}{ending}", ImageFont.load_default(16)
    ImageDraw.Draw(frame).text((6, board.height + 6), caption, palette.INK, font)
    return frame
