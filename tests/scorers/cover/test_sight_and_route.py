import pytest

from outwit import VETO
from outwit.plugins.cover import Actor
from tests.scenes import agent_in, block, field, score


@pytest.mark.parametrize("name", ["hidden", "visibility"])
def test_head_and_centre_must_both_be_out_of_every_threats_sight(name):
    wall, crate, sign = (
        block(4, -1, 5, 1),
        block(-1, 4, 1, 5, 1.3),
        block(-5, -1, -4, 1, 1, base=1.4),
    )
    bush, glass = block(-1, -5, 1, -4, blocks="sight"), block(3, 3, 4, 4, blocks="movement")
    level, spots = field(wall, crate, sign, bush, glass), [(6, 0), (0, 6), (-6, 0), (0, -6), (5, 5)]
    threat = Actor((0, 0), forward=(0, -1))
    assert score(name, agent_in(level, (9, 9), [threat]), spots) == [1, 0, 0, 1, 0]
    crouching = agent_in(level, (9, 9), [threat], settings={"stance": "crouching"})
    assert score(name, crouching, spots) == [1, 1, 0, 1, 0]
    assert score(name, agent_in(level, (9, 9), [threat, (9, 0)]), spots) == [0, 0, 0, 0, 0]
    assert score(name, agent_in(level, (9, 9), [Actor((0, 0), eye_height=20)]), spots[:1]) == [0]


def test_distance_is_to_the_nearest_threat_in_search_radii():
    agent, spots = agent_in(field(), threats=[(0, 0), (-20, 0)]), [(6, 0), (-17, 0), (45, 0)]
    assert score("distance", agent, spots) == pytest.approx([0.2, 0.1, 1])
    assert score("distance", agent, spots, normalize_by_radius=0.5) == pytest.approx([0.4, 0.2, 1])


def test_reachability_falls_with_the_length_of_the_route():
    level = field(block(3, -4, 5, 4), block(-9, -50, -8, 50))
    agent = agent_in(level, Actor((0, 0), radius=0), settings={"path_max_distance": 20})
    spots = [(0, 0), (8, 0), (0, 20), (0, 21), (-10, 0), (4, 0)]
    assert score("reachability", agent, spots) == pytest.approx([1, 0.4, 0, VETO, VETO, VETO])


class TestPathSafety:
    """The wall hides all of y = 0 beyond x = 0."""

    def agent(self, x):
        return agent_in(field(block(0, 2, 50, 3)), (x, 0), [(0, 10)])

    def test_it_is_the_share_of_the_route_out_of_view(self):
        spots = [(9, 0), (3, 0), (1.5, 0), (-9, 0)]
        assert score("path_safety", self.agent(-3), spots) == [0.75, 0.5, 0.5, VETO]
        lenient = {"visibility_threshold": 1, "penalty_exponent": 2, "sample_spacing": 0.5}
        assert score("path_safety", self.agent(-3), spots, **lenient) == pytest.approx(
            [9 / 16, 1 / 4, 1 / 9, 0]
        )

    def test_a_route_of_no_length_is_as_exposed_as_its_point(self):
        assert score("path_safety", self.agent(5), [(5, 0)]) == [1]
        assert score("path_safety", self.agent(-5), [(-5, 0)], visibility_threshold=1) == [0]

    def test_no_route_is_a_veto_even_with_no_limit(self):
        assert score("path_safety", self.agent(5), [(99, 0)], visibility_threshold=1) == [VETO]
