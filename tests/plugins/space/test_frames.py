import numpy as np
import pytest

import outwit
from outwit.plugins.cover import Frame


@pytest.mark.parametrize(
    ("keys", "point", "vector"),
    [
        ({"scale": 1 / 32}, (32, 64, 3), (32, 64, 3)),
        ({"scale": 1 / 32, "y_down": True}, (32, 64, 3), (32, 64, 3)),
        ({"scale": (0.5, 0.25), "flip_y": 480}, (2, 472, 3), (2, -8, 3)),
        ({"up": "y"}, (1, 3, -2), (1, 3, -2)),
        ({"up": "y", "left_handed": True}, (1, 3, 2), (1, 3, 2)),
        ({"up": "y", "left_handed": True, "flip_y": 10}, (1, 3, 8), (1, 3, -2)),
        ({"up": "z", "left_handed": True, "scale": 0.01}, (100, -200, 300), (100, -200, 300)),
    ],
)
def test_a_point_and_a_vector_convert_each_way(keys, point, vector):
    frame = Frame(**keys)
    assert frame.to_file((1, 2, 3)) == pytest.approx(point)
    assert frame.vector_to_file((1, 2, 3)) == pytest.approx(vector)
    assert frame.vector_to_world(vector) == pytest.approx((1, 2, 3))
    assert frame.to_world([point] * 4) == pytest.approx(np.array([(1, 2, 3)] * 4))
    on_ground = (point[0], point[2 if frame.up == "y" else 1])
    assert frame.to_file((1, 2)) == pytest.approx(on_ground)
    assert frame.to_world(on_ground) == pytest.approx((1, 2))
    assert frame.to_file([]).shape == frame.to_world(np.empty((0, 3))).shape == (0, 3)


def test_what_cannot_be_converted_is_refused_by_its_cause():
    with pytest.raises(outwit.InputError, match="give up as well"):
        Frame(left_handed=True)
    with pytest.raises(outwit.InputError, match="flip_y"):
        Frame(flip_y=True)
    with pytest.raises(outwit.InputError, match=r"expected \(x, y\)"):
        Frame().to_world([(1, 2), (1, 2, 3)])
