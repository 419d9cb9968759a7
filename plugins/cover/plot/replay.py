"""A game of hide and seek as a GIF."""

from __future__ import annotations

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageDraw, ImageFont

from outwit import write_atomically
from outwit.plugins.cover.hide_and_seek.episode import FRAME_TIME, Episode
from outwit.plugins.cover.hide_and_seek.searching_seeker import SearchingSeeker
from outwit.plugins.cover.plot.canvas import TEXT_COLOUR, WHEREABOUTS_COLOUR, Canvas
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import polygons_in

_HIDDEN_COLOUR, _SEEN_COLOUR, _SEEKER_COLOUR = "#1565d8", "#ffc928", "#d6332b"
# How many dots show where the seekers believe that the agents may be.
_WHEREABOUTS_DOTS = 400
_MAX_GIF_FRAMES = 300
_DPI = 72


class _Snapshot(NamedTuple):
    caption: str
    views: list[tuple[Floats, bool]]
    routes: list[Floats]
    belief_dots: Floats
    bodies: list[tuple[Floats, str]]


def plot_replay(episode: Episode, title: str, file: Path) -> None:
    """Play an episode, and save it as a GIF that runs in real time."""
    snapshots, stride = [], max(2, -(-episode.frames // _MAX_GIF_FRAMES))
    for frame in range(episode.frames):
        episode.step()
        if frame % stride == 0:
            snapshots.append(_take_snapshot(episode))
    visited = np.array([place for each in snapshots for place, _ in each.bodies])
    canvas = Canvas(episode.world.level, visited, title)
    legend_only = np.empty((0, 2))
    colours = {"hidden": _HIDDEN_COLOUR, "seen": _SEEN_COLOUR, "seeker": _SEEKER_COLOUR}
    for label, colour in colours.items():
        canvas.line(legend_only, label, linestyle="none", marker="o", color=colour)
    if any(len(each.belief_dots) for each in snapshots):
        canvas.line(legend_only, "may be here", ls="none", marker=".", color=WHEREABOUTS_COLOUR)
    canvas.finish().set_dpi(_DPI)
    screen: Any = FigureCanvasAgg(canvas.figure)
    screen.draw()
    background = Image.fromarray(np.asarray(screen.buffer_rgba())).convert("RGB")
    left, bottom, right, top = map(round, canvas.axes.bbox.extents)
    box = (left, background.height - top, right, background.height - bottom)

    def to_pixels(points: Floats) -> list[float]:
        placed = canvas.axes.transData.transform(np.atleast_2d(points)[:, :2])
        return list(((placed - (left, top)) * (1, -1)).ravel())

    pictures, font = [], ImageFont.load_default(14)
    for snapshot in snapshots:
        picture = background.copy()
        picture.paste(_draw_snapshot(background.crop(box), snapshot, to_pixels), box)
        corner = (box[2], max(box[1] - 5, 16))
        ImageDraw.Draw(picture).text(corner, snapshot.caption, TEXT_COLOUR, font, "rd")
        pictures.append(picture.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    data, milliseconds = io.BytesIO(), round(1000 * FRAME_TIME * stride)
    pictures[0].save(
        data, "GIF", save_all=True, append_images=pictures[1:], duration=milliseconds, loop=0
    )
    write_atomically(file, data.getvalue())


def _take_snapshot(episode: Episode) -> _Snapshot:
    sight, agents = episode.world.level.sight, episode.agents
    views = [
        (shapely.get_coordinates(part.exterior), seeker.is_chasing)
        for seeker in episode.seekers
        for part in polygons_in(sight.view(seeker.actor))[0]
    ]
    bodies = [(each.actor.position.copy(), _SEEKER_COLOUR) for each in episode.seekers]
    for agent, is_seen in zip(agents, episode.is_seen, strict=True):
        bodies.append((agent.actor.position.copy(), _SEEN_COLOUR if is_seen else _HIDDEN_COLOUR))
    caption = f"{episode.world.time:.1f} s, seen {episode.metrics()['time_seen']:.0%}"
    belief_dots, first = np.empty((0, 3)), episode.seekers[0]
    if isinstance(first, SearchingSeeker):
        belief_dots = first.agent.context().whereabouts().sample(_WHEREABOUTS_DOTS)
    routes = [agent.route.points for agent in agents if agent.route]
    return _Snapshot(caption, views, routes, belief_dots, bodies)


def _draw_snapshot(
    picture: Image.Image, snapshot: _Snapshot, to_pixels: Callable[[Floats], list[float]]
) -> Image.Image:
    pen = ImageDraw.Draw(picture, "RGBA")
    for outline, is_chasing in snapshot.views:
        pen.polygon(to_pixels(outline), fill=_SEEKER_COLOUR + ("55" if is_chasing else "2a"))
    for x, y in np.reshape(to_pixels(snapshot.belief_dots), (-1, 2)):
        pen.ellipse((x - 2.5, y - 2.5, x + 2.5, y + 2.5), fill=WHEREABOUTS_COLOUR + "66")
    for route in snapshot.routes:
        pen.line(to_pixels(route), fill=_HIDDEN_COLOUR + "aa", width=2)
    for place, colour in snapshot.bodies:
        x, y = to_pixels(place)
        pen.ellipse((x - 6, y - 6, x + 6, y + 6), fill=colour, outline="white")
    return picture
