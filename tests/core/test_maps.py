import math

import pytest

import outwit


@pytest.mark.parametrize(("y_down", "y"), [(False, -2), (True, 2)])
def test_points_lose_their_z_and_y_runs_down_the_page(y_down, y):
    chart = outwit.Map(y_down=y_down)
    chart.candidate((1, 2, 9), route=[(0, 0), (1, 2)])
    (drawn,) = chart.drawing.candidates
    assert (drawn["at"], drawn["route"]) == ([1, y], [[0, 0], [1, y]])


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda chart: chart.candidate((1, math.nan)), "at: expected finite"),
        (lambda chart: chart.candidate(()), "at: expected finite"),
        (lambda chart: chart.area("wall", [(0, 0), (1, 1)], "#000000"), "outlines: expected"),
        (lambda chart: chart.actor("cat", (0, 0), "url(x)"), "colour: expected"),
        (lambda chart: chart.heat([1, 2], [(0, 0)], 1), "at: expected 2 centres, got 1"),
        (lambda chart: chart.heat([1], [(0, 0)], 0), "side: expected a length above 0"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises(outwit.InputError, match=message):
        draw(outwit.Map())
