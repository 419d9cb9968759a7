from xml.etree import ElementTree

import pytest
from shapely import box

from outwit.plugins.cover import Floor, Landmark, Level, Obstacle, survey_level
from outwit.plugins.space.level.level import internals_of
from outwit.plugins.space.level.plan import kinds_of

# A ground at z = 10, with a balcony 3 m above its eastern half.
FLOORS = [Floor(box(0, 0, 20, 10), 10), Floor(box(10, 0, 20, 10), 13)]


@pytest.mark.parametrize(
    ("x", "keys", "kind"),
    [
        (2, {"base": 10, "height": 1}, "low cover"),
        (2, {"base": 13, "height": 0.3}, "overhead"),
        (2, {"base": 13, "height": 5, "blocks": ["sight"]}, "overhead"),
        (2, {"base": 11, "height": 1}, "tall cover"),
        (2, {"base": 8, "height": 3}, "low cover"),
        (12, {"base": 13, "height": 1}, "low cover"),
        (12, {"base": 10, "height": 3.5}, "tall cover"),
        (12, {"base": 12.7, "height": 0.3}, "overhead"),
        (30, {"base": 10, "height": 3}, "tall cover"),
    ],
)
def test_an_obstacle_is_named_by_its_height_over_the_floor_beneath_it(x, keys, kind):
    level = Level(FLOORS, [Obstacle(box(x, 2, x + 2, 4), **keys)])
    assert kinds_of(internals_of(level).geometry, 1.8, 1.7) == [kind]


@pytest.mark.filterwarnings("error")
def test_any_name_is_plain_text_in_a_picture(tmp_path):
    tags = {
        "a\x1b[2J\0": "a?[2J?",
        r"$\x$ <b>": r"$\x$ <b>",
        "_木": "_木",
        "n" * 999: "n" * 40 + "…",
    }
    roof = Obstacle(box(2, 2, 4, 4), base=13, height=0.3)
    level = Level(FLOORS, [roof], markers=[Landmark((5, 5), tag=each) for each in tags])
    survey_level(level, plot=tmp_path / "a.svg", title="b\x07\udcff")
    texts = set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert {*tags.values(), "overhead"} <= texts
    assert any(each.startswith("b??: ") for each in texts)
    assert "overhead" in ElementTree.fromstring(level._repr_svg_()).itertext()
