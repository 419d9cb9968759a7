"""The map, the position and the summary that a domain shows in the inspector."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from outwit.core.errors import InputError, quote

Piece = (
    str
    | tuple[str, str | None]
    | tuple[str, str | None, Sequence[int]]
    | tuple[str, str | None, Sequence[int], str]
)
"""Text; then a colour of the terminal's, the rows of the candidates that use it, and a note."""
PositionRows = Sequence[tuple[str, Sequence[Piece]]]
"""A position, as rows that each have a title and some pieces."""


@attrs.frozen
class Summary:
    """What came of a decision, which `Domain.to_summary` returns for the inspector.

    Attributes:
        headline: What happened, as a sentence.
        reason: Why it did, if the scores do not tell.
        marks: A label for each piece of the position that it concerns, by the piece's text.
    """

    headline: str
    reason: str = ""
    marks: Mapping[str, str] = attrs.field(factory=dict)


@attrs.define
class Drawing:
    """What has been drawn on a map, as the inspector's script takes it. y is down, as in SVG."""

    storeys: list[float]
    view: list[list[float]] | None = None
    shapes: list[dict[str, Any]] = attrs.Factory(list)
    actors: list[dict[str, Any]] = attrs.Factory(list)
    marks: list[dict[str, Any]] = attrs.Factory(list)
    candidates: list[dict[str, Any]] = attrs.Factory(list)
    squares: dict[str, Any] = attrs.Factory(lambda: {"side": 1, "at": [], "storey": []})
    heat_batch: Any = None


class Map:
    """A plan view for the inspector, which `Domain.to_map` draws and returns.

    A point is (x, y), in any unit, and any z is ignored. A colour is "#rrggbb" or "#rrggbbaa".
    Each label gets an entry in the legend.

    Args:
        y_down: Whether y grows down the page.
        storeys: The height of each storey, lowest first. A `storey` is an index into these.
        view: Points that the page starts by showing. By default it shows all that is drawn.

    Attributes:
        drawing: What has been drawn, for a `Reporter`. Its members may change.
    """

    def __init__(
        self,
        *,
        y_down: bool = False,
        storeys: Sequence[float] = (0.0,),
        view: ArrayLike | None = None,
    ) -> None:
        self._flip = np.array([1.0, 1.0 if y_down else -1.0])
        self.drawing = Drawing([float(height) for height in storeys])
        self.drawing.view = None if view is None else self._points(view, "view")

    def area(
        self,
        label: str,
        outlines: Iterable[ArrayLike],
        colour: str,
        *,
        storeys: tuple[int, int] = (0, 0),
        is_ground: bool = False,
    ) -> None:
        """Fill polygons, each a list of corners. One that winds the other way cuts a hole.

        `storeys` are the lowest and the highest that show it. Ground lies under the heat map, and
        has no entry in the legend.
        """
        rings = [self._points(each, "outlines") for each in outlines]
        shape = {"rings": rings, "storeys": [int(each) for each in storeys], "ground": is_ground}
        self.drawing.shapes.append(_labelled(label, colour) | shape)

    def actor(
        self,
        label: str,
        at: ArrayLike,
        colour: str,
        *,
        facing: ArrayLike | None = None,
        storey: int = 0,
    ) -> None:
        """Mark a character or a piece. `facing` is a unit vector."""
        self.drawing.actors.append(_labelled(label, colour) | self._pose(at, facing, storey))

    def mark(
        self,
        label: str,
        at: ArrayLike,
        colour: str,
        *,
        facing: ArrayLike | None = None,
        storey: int = 0,
    ) -> None:
        """Mark a place with a hollow diamond, through which a candidate there still shows."""
        self.drawing.marks.append(_labelled(label, colour) | self._pose(at, facing, storey))

    def candidate(
        self, at: ArrayLike, *, route: ArrayLike = (), note: str = "", storey: int = 0
    ) -> None:
        """Mark the next candidate. Its route and its note are shown while it is selected."""
        places = {"at": self._points([at], "at")[0], "route": self._points(route, "route")}
        self.drawing.candidates.append(places | {"note": str(note), "storey": int(storey)})

    def heat(self, batch: Any, at: ArrayLike, side: float, *, storeys: ArrayLike = 0) -> None:
        """Colour squares of this side by the scores of a batch, a candidate for each centre."""
        centres = self._points(at, "at")
        if len(centres) != len(batch):
            raise InputError(f"at: expected {len(batch)} centres, got {len(centres)}")
        if not 0 < side < np.inf:
            raise InputError(f"side: expected a length above 0, got {quote(side)}")
        storey = np.broadcast_to(storeys, len(centres)).astype(int).tolist()
        self.drawing.squares = {"side": float(side), "at": centres, "storey": storey}
        self.drawing.heat_batch = batch

    def _pose(self, at: ArrayLike, facing: ArrayLike | None, storey: int) -> dict[str, Any]:
        ahead = None if facing is None else self._points([facing], "facing")[0]
        return {"at": self._points([at], "at")[0], "facing": ahead, "storey": int(storey)}

    def _points(self, points: Any, what: str) -> list[list[float]]:
        array: NDArray[np.float64] = np.asarray(points, np.float64)
        if array.shape[:1] == (0,):
            return []
        if array.ndim != 2 or array.shape[1] not in (2, 3) or not np.isfinite(array).all():
            raise InputError(f"{what}: expected finite (x, y) points, got {quote(points)}")
        flat: list[list[float]] = ((array[:, :2] * self._flip).round(3) + 0.0).tolist()
        return flat


def _labelled(label: str, colour: str) -> dict[str, Any]:
    if not re.fullmatch("#([0-9a-fA-F]{2}){3,4}", str(colour)):
        raise InputError(f'colour: expected "#rrggbb" or "#rrggbbaa", got {quote(colour)}')
    return {"label": str(label), "colour": colour}
