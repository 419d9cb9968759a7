"""Subjects, landmarks and facts, and the components that can be aimed at them."""

import math
import pickle

import attrs
import numpy as np
import pytest
import shapely

import outwit
from outwit.plugins.cover import (
    Actor,
    Hazard,
    Landmark,
    Level,
    NavigationArea,
    Smoke,
    Squad,
    TacticalAgent,
    World,
    Zone,
)
from tests.data import ROOT
from tests.scenes import agent_in, block, field, generate, play, score, shared_toolkit, slab

WALL = block(4, -10, 4.1, 10)
YARD = field(WALL)
MEDIC = ROOT / "examples/medic.toml"


def agent_with(level=YARD, at=(0, 0), threats=(), allies=(), keys=None, **subjects):
    agent = agent_in(level, at, threats, allies, **keys or {})
    agent.subjects = subjects
    return agent


def places(agent, name):
    return agent.context().subject(name).positions[:, :2].tolist()


def query(agent, top=1, **keys):
    return agent.query(shared_toolkit().pipeline(domain="cover", **keys), top)


class TestSubjects:
    def test_five_always_exist(self):
        agent = agent_with(threats=[(-9, 0), (-5, 0)], allies=[(1, 1)])
        found = [places(agent, name) for name in ("agent", "target", "threats", "allies", "leader")]
        assert found == [[[0, 0]], [[-5, 0]], [[-9, 0], [-5, 0]], [[1, 1]], []]
        Squad([agent_in(agent.world, (2, 2)), agent])
        assert places(agent, "leader") == [[2, 2]]
        agent.subjects["leader"] = Actor((3, 3))
        assert places(agent, "leader") == [[3, 3]]

    def test_a_subject_is_anything_that_has_a_place(self):
        agent = agent_with()
        things = [Actor((1, 0)), agent_in(agent.world, (2, 0)), (3, 0), Hazard((5, 0))]
        agent.subjects["things"] = things
        context = agent.context()
        things += [np.array([(6, 0, 0), (7, 0, 0)]), shapely.box(7, -1, 9, 1), None]
        things[0].position = (-1, 0)
        assert [x for x, _ in places(agent, "things")] == [-1, 2, 3, 5, 6, 7, 8]
        assert pickle.loads(pickle.dumps(context)).subject("things").positions[:, 0].tolist() == [
            1,
            2,
            3,
            5,
        ]

    @pytest.mark.parametrize("value", ["here", 3, (1, math.nan), [(1, 2), (3,)], {"x": 1}])
    def test_what_has_no_place_is_refused_by_name(self, value):
        with pytest.raises(outwit.InputError, match=r"subjects\['door'\]"):
            agent_with(door=value)

    def test_a_built_in_name_cannot_be_taken(self):
        with pytest.raises(outwit.InputError, match="'threats' is built in"):
            agent_with().subjects["threats"] = (1, 1)

    def test_a_tag_is_a_subject_and_stays_known_when_its_last_landmark_goes(self):
        agent, box = agent_with(), Landmark((1, 2), "ammo")
        agent.world.add(box, Landmark((3, 3), "food"), Landmark((2, 2), "ammo", duration=1))
        assert places(agent, "ammo") == [[1, 2], [2, 2]]
        agent.subjects["food"] = (0, 9)
        assert places(agent, "food") == [[0, 9], [3, 3]]
        agent.world.replace(box, tag="scrap")
        play(agent.world, 1.1)
        assert (places(agent, "ammo"), places(agent, "scrap")) == ([], [[1, 2]])

    @pytest.mark.parametrize(
        ("kind", "entry"),
        [
            ("providers", {"use": "ring", "subject": "pateint"}),
            ("providers", {"use": "cone", "towards": "pateint"}),
            ("scorers", {"use": "near", "subject": "pateint"}),
            ("scorers", {"use": "path_safety", "subject": "pateint"}),
            ("scorers", {"use": "value", "of": "subjects.pateint.count"}),
        ],
    )
    def test_a_misspelt_subject_is_refused_with_the_nearest(self, kind, entry):
        with pytest.raises(outwit.InputError, match=r"pateint.*'patient'"):
            query(agent_with(patient=(1, 1)), **{"providers": ["at"], kind: [entry]})

    @pytest.mark.parametrize("name", ["near", "sees", "seen_by", "angle", "above", "inside"])
    def test_an_empty_subject_is_neutral(self, name):
        assert score(name, agent_with(patient=[]), [(1, 1)], subject="patient") == [0.5]

    def test_a_scenario_names_subjects_and_landmarks(self, tmp_path):
        (file := tmp_path / "scene.toml").write_text(
            "format = 1\nlevel.floors = [{ box = [0, 0, 9, 9] }]\nagent.position = [1, 1]\n"
            'landmarks = [{ position = [2, 2], tag = "ammo", data = { rounds = 4 } }]\n'
            "subjects = { door = [3, 3], none = [], hurt = [{ position = [4, 4] }, [5, 5]] }"
        )
        context = shared_toolkit().scenario(shared_toolkit().pipeline("cover/escort"), file)
        counts = [len(context.subject(name)) for name in ("ammo", "door", "none", "hurt")]
        assert counts == [1, 1, 0, 2]
        assert context.fact("subjects.ammo.data.rounds") == 4


class TestScorers:
    def test_near_by_line_and_by_route(self):
        agent = agent_with(patient=[(3, 0), (-20, 0)])
        points = [(1.5, 0), (3, 0), (-3.5, 0), (5, 0), (-20, 1.5)]
        rule = {"subject": "patient", "distance": 1.5}
        assert score("near", agent, points, **rule) == pytest.approx([1, 0.85, 0.5, 0.95, 1])
        assert score("near", agent, points, **rule, by="route") == pytest.approx(
            [1, 0.85, 0.5, 0, 1]
        )

    def test_near_by_route_keeps_to_the_side_of_a_subject_that_leans_on_a_wall(self):
        scores = score(
            "near", agent_with(it=(3.9, 0)), [(2.9, 0), (5, 0)], subject="it", by="route"
        )
        assert scores == pytest.approx([0.9, 0])

    def test_sees(self):
        agent, points = agent_with(ammo=[(0, 0), (8, 0)]), [(1, 0), (7, 0), (4, 40)]
        assert score("sees", agent, points, subject="ammo") == [1, 1, 1]
        assert score("sees", agent, points, subject="ammo", needs="all") == [0, 0, 1]
        assert score("sees", agent, points, subject="ammo", max_distance=30) == [1, 1, 0]
        agent.world.add(Smoke((8, 0), 2))
        assert score("sees", agent, points, subject="ammo") == [1, 0, 1]

    def test_seen_by(self):
        agent, points = agent_with(camera=Actor((0, 0), (0, 1))), [(0, 5), (0, -5), (8, 0)]
        assert score("seen_by", agent, points, subject="camera") == [1, 1, 0]
        assert score("seen_by", agent, points, subject="camera", facing=True) == [1, 0, 0]

    def test_angle(self):
        agent = agent_with(guard=Actor((0, 0), (0, 1)), door=(-3, 0))
        points = [(0, 2), (2, 2), (-2, 0), (0, -2)]
        assert score("angle", agent, points, subject="guard") == [1, 0.75, 0.5, 0]
        assert score("angle", agent, points, subject="guard", angle=90, within=90) == [0, 0.5, 1, 0]
        assert score("angle", agent, points, subject="guard", towards="door") == [0.5, 0.25, 1, 0.5]
        assert score("angle", agent, points, subject="door") == [0.5] * 4

    def test_above(self):
        points = [(0, 0, 0), (0, 0, 2), (0, 0, 5), (20, 0, 5)]
        agent = agent_with(it=[(0, 0, 2), (20, 0, 9)])
        assert score("above", agent, points, subject="it") == [0.25, 0.5, 0.875, 0]

    def test_inside(self):
        agent, square = (
            agent_with(field(slab(0, 0, 9, 9, 3)), well=(20, 0)),
            shapely.box(0, 0, 4, 4),
        )
        agent.world.add(Zone(square, "safe"), NavigationArea(square, "roof", base=3))
        points = [(1, 1, 0), (1, 1, 3), (5, 1, 0), (24, 0, 0)]
        found = [score("inside", agent, points, subject=name) for name in ("safe", "roof", "well")]
        assert found == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]


def aimable(kind):
    offered = shared_toolkit().offered(kind, "cover")
    defaults = {
        c.name: getattr(attrs.fields_dict(c).get("subject"), "default", None) for c in offered
    }
    return [
        (name, role) for name, role in defaults.items() if role in ("threats", "target", "allies")
    ]


@pytest.mark.parametrize(("name", "role"), aimable("scorers"))
def test_a_built_in_rates_a_subject_as_it_would_those_whose_part_that_takes(name, role):
    level, rng = (
        field(WALL, block(-5, 3, -2, 4, 1.1), block(-3, -6, 1, -5)),
        np.random.default_rng(0),
    )
    points = level.navigation().nearest(rng.uniform(-12, 12, (40, 2)), 2)[0]
    one, other = Actor((-4, 9), (0, -1)), Actor((9, 1), (-1, 0))
    if role == "allies":
        plain, aimed = (
            agent_with(level, threats=[other], allies=[one]),
            agent_with(level, threats=[other]),
        )
    else:
        plain = agent_with(level, threats=[one])
        # Some rules about the target ask whether the threats see the agent, too.
        aimed = agent_with(level, threats=[one] if name == "ambush" else [other])
    aimed.subjects["it"] = one
    assert score(name, aimed, points, points, subject="it") == score(name, plain, points, points)


class TestProviders:
    def offsets(self, name, **parameters):
        agent = agent_with(field(size=99), it=Actor((70, 0), (0, 1)), door=(60, 0))
        return generate(name, agent, subject="it", **parameters).positions[:, :2] - (70, 0)

    def test_rings_grow_from_beside_the_subject(self):
        radii = np.hypot(*self.offsets("ring", radius=12, rings=4).T)
        assert sorted(set(radii.round(6))) == [1.5, 3, 6, 12]
        radii = np.hypot(
            *self.offsets("ring", radius=12, rings=3, inner_radius=8, spacing="even").T
        )
        assert sorted(set(radii.round(6))) == [8, 10, 12]

    def test_a_grid_leaves_out_the_subjects_body(self):
        expected = {
            (x, y) for x in range(-4, 5, 2) for y in range(-4, 5, 2) if 0 < x * x + y * y <= 16
        }
        assert set(map(tuple, self.offsets("grid", radius=4, spacing=2).tolist())) == expected

    def test_a_cone_opens_ahead_or_towards_another_subject(self):
        for keys, middle in (({}, 90), ({"towards": "door"}, 180)):
            x, y = self.offsets("cone", angle=40, radius=10, **keys).T
            turns = np.degrees(np.arctan2(y, x)) % 360 - middle
            assert (turns.min(), turns.max()) == pytest.approx((-20, 20), abs=1)
            assert 9.9 < np.hypot(x, y).max() <= 10

    def test_along_route(self):
        agent = agent_with(field(), door=[(30, 0), (0, 7)])
        found = generate("along_route", agent, subject="door", spacing=3).positions
        assert found[:, :2] == pytest.approx(np.array([(0, 3), (0, 6), (0, 7)]))

    def test_at_gives_a_place_beside_what_cannot_be_stood_on(self):
        agent = agent_with(field(block(9, -1, 11, 1, 1)), ammo=[(2, 2), (9.5, 0), (500, 0)])
        found = generate("at", agent, subject="ammo").positions
        assert found[:, :2] == pytest.approx(np.array([(2, 2), (8.6, 0)]), abs=1e-3)

    @pytest.mark.parametrize("name", ["navmesh_ring", "blind_spot", "behind_obstacle", "grid"])
    def test_one_that_searches_does_so_about_each_member_however_far_off(self, name):
        level = field(block(82, -2, 83, 2), block(-83, -2, -82, 2), size=99)
        agent = agent_with(level, threats=[(0, 1)], it=[(80, 0), (-80, 0)])
        spots = query(
            agent, None, settings={"search_radius": 8}, providers=[{"use": name, "subject": "it"}]
        )
        x, y, _ = np.array([spot.position for spot in spots]).T
        assert np.hypot(abs(x) - 80, y).max() <= 8 + 1e-6
        assert x.min() < 0 < x.max()

    def test_a_subject_behind_a_long_wall_is_reached(self):
        agent = agent_with(field(block(4, -200, 4.1, 200), size=210), it=(6, 0))
        [spot] = query(agent, providers=[{"use": "at", "subject": "it"}], scorers=["reachability"])
        assert spot.path.length == pytest.approx(402, abs=2)

    def test_one_that_takes_its_direction_from_someone_takes_it_from_the_subject(self):
        agent = agent_with(field(), threats=[(-9, 0)], grenade=(2, 0), boss=Actor((20, 0)))
        assert (
            generate("opposite_threats", agent, subject="grenade", jitter=0).positions[:, 0].max()
            < 0
        )
        slot = generate("squad_formation", agent, subject="boss", shape="file").positions[0]
        assert slot == pytest.approx((17, 0, 0))


class TestFacts:
    def test_when_reads_the_agents_data_even_if_a_subject_has_that_name(self):
        agent = agent_with(at=Actor((0, 0), data={"ammo": 9}), ammo=(0, 5))
        keys = {"providers": [{"use": "at", "subject": "ammo", "when": {"ammo": {"below": 3}}}]}
        assert query(agent, **keys) == []
        agent.actor.data["ammo"] = 2
        assert query(agent, **keys)[0].position.tolist() == [0, 5, 0]

    def test_the_facts_that_always_exist(self):
        agent = agent_with(threats=[(0, 9)], none=None)
        agent.world.add(*(Landmark((x, 0), "ammo", data={"n": x}) for x in (-3, 8)))
        context = agent.context()
        names = (
            "is_threatened",
            "has_spot",
            "subjects.ammo.count",
            "subjects.ammo.distance",
            "subjects.none.data.n",
        )
        assert [context.fact(name) for name in names] == [True, False, 2, 3, None]
        batch = generate("at", agent, subject="ammo")
        names = ("x", "distance", "is_hidden", "nearest.ammo.data.n", "nearest.threats.distance")
        assert [list(context.fact(name, batch)) for name in names] == [
            *([-3, 8], [3, 8], [False, True], [-3, 8]),
            [math.hypot(3, 9), math.hypot(8, 9)],
        ]
        assert context.fact("route_length", batch) == pytest.approx([3, 22.5], abs=0.5)

    @pytest.mark.parametrize(
        ("fact", "words"), [("helth", "helth.*'health'"), ("health", "'health' is NaN")]
    )
    def test_a_misspelt_fact_and_nan_are_refused_by_name(self, fact, words):
        agent = agent_with(at=Actor((0, 0), data={"health": math.nan}))
        with pytest.raises(outwit.InputError, match=words):
            query(
                agent, providers=["at"], scorers=[{"use": "hidden", "when": {fact: {"below": 1}}}]
            )


@pytest.mark.parametrize("seed", range(5))
def test_a_medic_70_m_off_hides_beside_its_patient_on_the_same_side_of_a_thin_wall(seed):
    level = Level([slab(0, 0, 100, 40)], [block(74, 5, 74.1, 35), block(76, 21, 79, 22, 1.2)])
    patient = Actor((75, 20) + np.random.default_rng(seed).uniform(-0.5, 0.5, 2))
    medic = agent_with(World(level, seed=seed), (5, 20), [(80, 38)], patient=patient)
    spot = medic.reposition(MEDIC)
    assert spot.hidden
    assert spot.position[0] > 74.1
    assert 0.8 <= math.dist(spot.position[:2], patient.position) <= 2.5
    decision = medic.last_decision
    assert shared_toolkit().pipeline(MEDIC).run(decision.context, exhaustive=True).best == spot


class TestEscort:
    @pytest.mark.parametrize("start", [(5, 0), (2, 0.3), (-90, 40)])
    def test_it_keeps_near_the_leader_and_out_of_its_line_of_fire(self, start):
        world = World(field(size=99))
        leader, escort = agent_in(world, Actor((0, 0), (0, 1))), agent_in(world, start, [(20, 0)])
        Squad([leader, escort])
        x, y, _ = escort.reposition("cover/escort").position
        assert 1.9 <= math.hypot(x, y) <= 4.1
        assert (
            shapely.MultiLineString([[(0, 0), (20, 0)], [(0, 0), (0, 10)]]).distance(
                shapely.Point(x, y)
            )
            >= 1
        )
        play(world, 30, dt=0.25)
        leader.actor.position = (0.2, 0.1)
        assert escort.reposition("cover/escort").position[:2] == pytest.approx((x, y))

    def test_with_no_leader_it_stays_where_it_is(self):
        assert agent_with(threats=[(-9, 0)]).query("cover/escort")[0].position.tolist() == [0, 0, 0]


@pytest.mark.parametrize("avoidance", [False, True])
def test_an_actor_that_the_world_is_given_has_its_velocity_tracked(avoidance):
    agent = TacticalAgent(world := World(YARD, avoidance=avoidance), Actor((0, 0)))
    agent.subjects["cart"] = cart = Actor((-5, 0))
    world.add(cart)
    cart.position = (-5, 1)
    world.update(0.5)
    assert agent.context().subject("cart")[0].velocity.tolist() == [0, 2, 0]
    world.remove(cart)
    assert not agent.context().subject("cart")
