"""The migration of a saved world from format 1 to format 2.

Format 1 was a list of `{"class", "fields"}` entries, one for each of that release's objects. The
names below are therefore that release's, and never change. Each of the game's objects keeps its
index in the list. Searches start again, and the steering timers are dropped.
"""

from __future__ import annotations

import base64
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from outwit import InputError, quote
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.level_saving import LEVEL_PARTS, digest_of, millimetre_digest
from outwit.plugins.agents.sections import LARGEST
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.level.level import Level, internals_of, with_obstacles
from outwit.plugins.space.level.markers import Located, Marker, Region
from outwit.saving import pack

Node = Any

# The classes whose fields are still the same, and the kinds that they have become.
_UNCHANGED = {
    "Candidate": "candidate",
    "Geometry": "shape",
    "HidingSpot": "spot",
    "Lean": "lean",
    "Noise": "noise",
    "Path": "path",
    "Search": "search",
    "Senses": "senses",
    "Shot": "shot",
    "Sun": "sun",
    "Wait": "wait",
    "Walk": "walk",
}
_PROGRESS = {"Moving": "move", "Peeking": "peek_and_shoot", "Suppressing": "suppress"}
_SIGHTING = (
    "time x y z forward_x forward_y forward_z velocity_x velocity_y velocity_z "
    "head_x head_y head_z eye_height error"
)
_FACES_A_POINT = 1


def migrated(save: Any, level: Level) -> Any:
    """A save of format 1 in format 2. Anything else is returned as it is."""
    if not isinstance(save, Mapping) or save.get("format") != 1:
        return save
    try:
        is_same_level = save["level"] == _digest(level)
        objects = _Objects(save, len(internals_of(level).lineage.obstacles))
        sections = _sections(objects, is_on_floors=not save["services"]["navigation"])
        systems = {name: {"version": 1, "data": data} for name, data in sections}
        return {
            "format": 2,
            "level": digest_of(level) if is_same_level else "another",
            "options": save["options"],
            "services": save["services"],
            "world": objects.value({"ref": 0}),
            "systems": systems,
            "objects": objects.finish(),
        }
    except InputError:
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as e:
        raise InputError(f"it cannot be read: {type(e).__name__}: {e}") from e


class _Old:
    """An object of format 1. `old["key"]` is a field; `old / "key"` follows a reference."""

    def __init__(self, entries: list[Node], node: Node) -> None:
        self._entries, self.ref = entries, {"ref": int(node["ref"])}
        self.entry = entries[self.ref["ref"]]
        self.kind, _, self.subclass = self.entry.get("class", "").partition("/")

    def __getitem__(self, key: str) -> Node:
        return self.entry["fields"][key]

    def __truediv__(self, key: str) -> _Old:
        return self.at(self[key])

    def at(self, node: Node) -> _Old:
        """The object that a node refers to."""
        return _Old(self._entries, node)

    def plain(self, node: Node) -> Any:
        """A node as Python's values, in which a dict is a list of pairs and objects stay nodes."""
        if isinstance(node, list):
            return list(map(self.plain, node))
        if not isinstance(node, dict):
            return node
        [(tag, content)] = node.items()
        if tag == "ref":
            return node if self.at(node).kind else self.plain(self.at(node).entry)
        if tag == "array":
            return (
                np.frombuffer(base64.b64decode(content[3]), content[0]).reshape(content[1]).copy()
            )
        if tag in ("float", "type"):
            return float(content) if tag == "float" else content
        return self.plain(content[0] if tag == "deque" else content)

    def items(self, key: str) -> Any:
        """A field as `plain` gives it."""
        return self.plain(self[key])

    def columns(self, key: str, names: str) -> Any:
        """Some columns of a table side by side. Those that were all zeros were left out."""
        table = self / key
        contents, zeros = dict(table.items("contents")), np.zeros(int(table["used"]))
        return np.column_stack([contents.get(name, zeros) for name in names.split()])


class _Objects:
    """The list of objects of format 2, to which each object is added when first referred to."""

    def __init__(self, save: Mapping[str, Any], obstacle_count: int) -> None:
        self._obstacle_count = obstacle_count
        self.world = _Old(save["objects"], {"ref": 0})
        self.agents = [self.world.at({"ref": 1 + row}) for row in range(int(save["agents"]))]
        self._removed = save.get("removed", [])
        self._new: list[Node] = [None] * len(save["objects"])
        self._wanted: list[int] = []
        self._owners = {
            agent[part]["ref"]: agent
            for agent in self.agents
            for part in ("walker", "watcher", "retreats")
        } | {(agent / "conduct")["facing"]["ref"]: agent for agent in self.agents}

    def id_of(self, part: Node) -> Any:
        """The id of an agent, or of the agent that a part belongs to."""
        agent = self._owners.get(part["ref"]) or self.world.at(part)
        return (agent / "conduct" / "member")["number"]

    def value(self, node: Node) -> Node:
        """A node of format 1 in the notation of format 2."""
        if isinstance(node, list):
            return {"$tuple": self.values(node)}
        if not isinstance(node, dict):
            return self.packed(node)
        [(tag, content)] = node.items()
        match tag:
            case "ref":
                if self._new[index := int(content)] is None:
                    self._new[index] = {}
                    self._wanted.append(index)
                return {"$ref": index}
            case "list":
                return self.values(content)
            case "dict":
                return {"$dict": self.values(each for pair in content for each in pair)}
            case "int" | "float":
                return {f"${tag}": content}
            case "array":
                return self.packed(self.world.plain(node))
            case "type":
                return self.add({"$kind": "class", "name": content.partition("/")[2]})
            case "frozenset":
                return self.add({"$kind": tag, "items": self.values(content)})
            case "set":
                return self.add({"$kind": tag, "$contents": self.values(content)})
        return self.add({"$kind": tag, "most": content[1], "$contents": self.values(content[0])})

    def values(self, nodes: Iterable[Node]) -> list[Node]:
        """Each node in the notation of format 2."""
        return [self.value(node) for node in nodes]

    def packed(self, value: Any) -> Node:
        """A number or an array in the notation of format 2."""
        nodes, objects = pack({"": value})
        return self.add(objects[0]) if objects else nodes[""]

    def add(self, entry: Node) -> Node:
        """A reference to a new object."""
        self._new.append(entry)
        return {"$ref": len(self._new) - 1}

    def finish(self) -> list[Node]:
        """Migrate each object that has been referred to."""
        while self._wanted:
            old = self.world.at({"ref": (index := self._wanted.pop())})
            self._new[index] = self._object(old) if old.kind else self.value(old.entry)
        return self._new

    def _object(self, old: _Old) -> Node:
        if old.kind in _UNCHANGED:
            return _entry(_UNCHANGED[old.kind], old.subclass, **self._fields(old))
        if (migrate := getattr(self, f"_as_{old.kind.lower()}", None)) is None:
            raise InputError(f"it holds a {quote(old.kind)}, which `data` was never meant to hold")
        return migrate(old)

    def _fields(self, old: _Old) -> dict[str, Node]:
        return {key: self.value(node) for key, node in old.entry["fields"].items()}

    def _tables(self, node: Node) -> Node:
        """A node, with the records in it as tables."""
        old = self.world.at(node) if isinstance(node, dict) and "ref" in node else None
        if old is not None and old.kind == "Spelt":
            return self.value(old["value"])
        if old is not None and old.kind in ("LevelOfDetail", "Selection"):
            return self._fields(old)
        return list(map(self._tables, node)) if isinstance(node, list) else self.value(node)

    def _as_world(self, old: _Old) -> Node:
        return _entry("world", contents={"data": self.value(old["data"])})

    def _as_tacticalagent(self, old: _Old) -> Node:
        return _entry("agent", old.subclass, {"id": self.id_of(old.ref)})

    def _as_removed(self, old: _Old) -> Node:
        nodes = dict(old["kept"]["dict"])
        subjects = old.at(nodes.pop("subjects"))["given"]
        kept = {key: self.value(node) for key, node in nodes.items()}
        settings = {key: kept.pop(key) for key in ("pipeline", "costs")}
        settings |= {"allows_desperate_retreat": kept.pop("allow_desperate_retreat")}
        removed = {"settings": settings | {"subjects": self.value(subjects)}, **kept}
        subclass = self._removed[int(old["number"])].partition("/")[2]
        return _entry("agent", subclass, {"(removed)": removed, "id": -1 - old["number"]})

    def _as_actor(self, old: _Old) -> Node:
        fields = {k: v for k, v in old.entry["fields"].items() if k not in ("eye", "region")}
        return self._attrs_entry(old, {"actor": Actor}, Actor, fields)

    def _as_marker(self, old: _Old) -> Node:
        return self._attrs_entry(old, LEVEL_PARTS, Marker, old.entry["fields"])

    def _as_obstacle(self, old: _Old) -> Node:
        return self._attrs_entry(old, LEVEL_PARTS, Obstacle, old.entry["fields"])

    def _attrs_entry(self, old: _Old, bases: Mapping[str, Any], root: type, fields: Node) -> Node:
        names = {f"{each.__module__}:{each.__name__}": each for each in _descendants(root)}
        names |= {each.__name__: each for each in bases.values()}
        if (cls := names.get(old.subclass or root.__name__)) is None:
            raise InputError(f"it needs the class {old.subclass!r}; define or import that first")
        kind, base = next((k, b) for each in cls.__mro__ for k, b in bases.items() if b is each)
        own = {*(field.alias for field in attrs.fields(base)), "of_level"} - {"data"}
        attributes = {field.alias: field.name for field in attrs.fields(cls)}
        contents = {attributes.get(k, k): self.value(v) for k, v in fields.items() if k not in own}
        values = {key: self.value(node) for key, node in fields.items() if key in own}
        return _entry(kind, "" if cls is base else old.subclass, contents or None, **values)

    def _as_level(self, old: _Old) -> Node:
        rows, fields = old.items("obstacles"), self._fields(old)
        rows[rows < 0] = self._obstacle_count + np.arange((rows < 0).sum())
        return _entry("level", **fields | {"obstacles": self.packed(rows)})

    def _as_squad(self, old: _Old) -> Node:
        return _entry("squad", old.subclass, spacing=(old / "reservations")["spacing"])

    def _as_belief(self, old: _Old) -> Node:
        agent, threat = self.values([(old / "mind")["agent"], old["threat"]])
        return _entry("belief", agent=agent, threat=threat)

    def _as_job(self, old: _Old) -> Node:
        if old["done"]:
            state, result = "cancelled" if old["cancelled"] else "done", self.value(old["result"])
            return _entry("job", contents={"owner": old["owner"], "state": state, "result": result})
        agent = next(each for each in self.agents if self.id_of(each.ref) == old["owner"])
        query, delivery = old / "query", old / "deliver"
        if is_retreat := delivery.kind == "Delivery":
            asked = {key: delivery[key] for key in ("profile", "area", "pipeline")}
        else:
            asked = {"pipeline": query["pipeline"], "area": (query / "context")["area"]}
        asked |= {"agent": agent.ref, "count": query["count"], "is_retreat": is_retreat}
        request = _entry("spot request", **{key: self.value(node) for key, node in asked.items()})
        return _entry("job", contents={"owner": old["owner"], "request": self.add(request)})

    def _as_chooser(self, old: _Old) -> Node:
        fields = self._fields(old)
        option, target = fields.pop("last")["$tuple"] if old["last"] else (None, None)
        fields.pop("last", None)
        state = {"$tuple": [fields | {"option": option, "target": target}]}
        return _entry("object", old.subclass or "Chooser", state)

    def _as_component(self, old: _Old) -> Node:
        entry = _entry(old.kind.lower(), old.subclass, parameters={}, tables={})
        for key, node in old.entry["fields"].items():
            is_table = isinstance(node, dict) and "ref" in node and old.at(node).kind == "Spelt"
            if key == "id":
                entry[key] = node
            elif is_table:
                entry["tables"][key] = self._tables(node)
            else:
                entry["parameters"][key] = self.value(node)
        return entry

    _as_curve = _as_component

    def _as_profile(self, old: _Old) -> Node:
        return _entry("profile", **self._fields(old))

    def _as_pipeline(self, old: _Old) -> Node:
        recipe = old / "recipe"
        settings = recipe["settings"]
        pairs = (old.at(settings).entry if "ref" in settings else settings)["dict"]
        table = {"combine": recipe["combine"], "selection": self._tables(recipe["selection"])}
        table["settings"] = {key: self._tables(node) for key, node in pairs}
        for kind in ("providers", "scorers", "actions"):
            table[kind] = [self._pipeline_entry(old.at(node), kind) for node in recipe[kind]]
        layers: list[Node] = [{"table": table}]
        for fallback in map(old.at, recipe["fallbacks"]):
            for layer in map(old.at, fallback["layers"]):
                node = layer["table"]
                changes = self.value(old.at(node).entry if "ref" in node else node)
                changes["$dict"] += ["id", fallback["id"], "enabled", fallback["enabled"]]
                source = layer["source"].rpartition(": fallbacks[")[0]
                layers.append(
                    {"table": {"fallbacks": [changes]}, "source": source, "home": layer["home"]}
                )
        names = {"name": old["name"], "domain": (recipe / "domain")["name"]}
        return _entry("pipeline", **names, layers=layers, description=recipe["description"])

    def _pipeline_entry(self, old: _Old, kind: str) -> Node:
        when = []
        for each in map(old.at, old["when"]):
            limits = {key: each[key] for key in ("below", "above") if each[key] is not None}
            when += [each["fact"], limits or self.values(each["one_of"])]
        keys = ["id", "enabled", "weight", "require", "curve"][
            : {"providers": 2, "actions": 3}.get(kind)
        ]
        table = {key: self.value(old[key]) for key in keys}
        return table | {"use": self.value(old["component"]), "when": {"$dict": when}}


def _sections(new: _Objects, *, is_on_floors: bool) -> Iterator[tuple[str, Node]]:
    systems = new.world / "systems"
    yield "scene", _scene(new, systems / "scene")
    yield "bodies", {}
    roster = _columns(
        {
            "id": new.id_of(each.ref),
            "agent": new.value(each.ref),
            "actor": new.value((each / "walker" / "body")["actor"]),
        }
        for each in new.agents
    )
    has_actors = "actors" in systems.entry["fields"]
    actors = new.values(
        actor for actor, _ in (systems if has_actors else systems / "crowd").items("actors")
    )
    yield "agents", {"last_id": systems["members_made"], "agents": roster, "actors": actors}
    yield "routes", _routes(new, systems / "locomotion")
    scheduler = systems / "scheduler"
    jobs = new.values(job for _, jobs in (scheduler / "turns").items("queues") for job in jobs)
    yield "searches", {"is_budgeted": scheduler["is_budgeted"], "jobs": jobs}
    if is_on_floors:
        yield "avoidance", {}
    yield "movement", None
    yield "perception", _perception(new, systems / "perception")
    yield from _tactics(new)
    yield "events", []


def _scene(new: _Objects, scene: _Old) -> Node:
    expiries = [pair for _, pairs in (scene / "markers").items("expiries") for pair in pairs]
    markers = (
        {"marker": new.value(m), "expires_at": None if math.isinf(at) else at} for m, at in expiries
    )
    section = {key: new.value(scene[key]) for key in ("time", "level", "ambient_light", "sun")}
    names = (scene / "markers").items("subject_names")
    return section | {
        "seed": new.value(new.world["seed"]),
        "markers": _columns(markers),
        "subject_names": names,
    }


def _routes(new: _Objects, locomotion: _Old) -> Node:
    tables, obstructions = locomotion / "tables", locomotion / "obstructions"
    records = tables.columns("walkers", "moves next wait_at faces faced_x faced_y faced_z")
    waypoints = tables.columns("waypoints", "x y z leg")
    doors = {walker["ref"]: name for walker, name in obstructions.items("doors_ahead")}
    opening = {walker["ref"]: at for walker, (_, at) in obstructions.items("opening")}
    walkers, routes, doorways, rows = [], [], [], list[int]()
    for walker in (agent / "walker" for agent in new.agents):
        moves, heading_for, waits_at, faces, *faced = records[int(walker["row"])].tolist()
        state = {key: new.value(walker[key]) for key in ("may_open", "area_mask", "destination")}
        state |= {"moves": bool(moves), "is_stopping": walker["is_stopping"]}
        state |= {"doors": walker.items("doors_planned"), "order": _order(new, walker)}
        state["faces_actor"] = walker["faced"] and new.value((walker / "faced")["actor"])
        walkers.append(state | {"faces_point": faced if faces == _FACES_A_POINT else None})
        route = walker / "itinerary"
        first, end = int(route["first"]), int(route["end"])
        rows += range(first, min(end, len(waypoints)))
        progress = {"waypoints": end - first, "next": int(heading_for) - first}
        routes.append(
            progress | {"waits_at": min(waits_at, LARGEST), "planned": new.value(route["path"])}
        )
        doorways.append(
            {"door": doors.get(walker.ref["ref"]), "opens_at": opening.get(walker.ref["ref"])}
        )
    queues = locomotion / "chores"
    return {
        "walkers": _columns(walkers),
        "routes": _columns(routes),
        "doorways": _columns(doorways),
        "waypoints": new.packed(waypoints[rows, :3]),
        "legs": new.packed(waypoints[rows, 3].astype(np.int8)),
        "to_replan": [
            [new.id_of(walker), rejoins] for walker, rejoins in queues.items("to_replan")
        ],
        "to_check": [new.id_of(walker) for walker, _ in queues.items("to_check")],
    }


def _order(new: _Objects, walker: _Old) -> Node:
    if walker["order"] is None:
        return None
    if (order := walker / "order").kind == "Follow":
        return {"leader": new.value(order["leader"]), "distance": order["distance"]}
    return {"points": new.value(order["points"]), "next_point": order["heading_for"]}


def _perception(new: _Objects, perception: _Old) -> Node:
    memory, noticing = perception / "memory", perception / "noticing"
    copies, agents, rows = dict(memory.items("traits")), [], list[int]()
    for watcher in (agent / "watcher" for agent in new.agents):
        threats, first = watcher / "threats", int(watcher["first"])
        rows += range(first, first + len(threats.items("known")))
        lists = {
            "threats": threats["given"],
            "watched": threats["known"],
            "allies": (watcher / "allies")["given"],
        }
        others = {
            "senses": watcher["senses"],
            "listener": watcher["number"],
            "squad": watcher["squad"],
        }
        agents.append({key: new.value(node) for key, node in (lists | others).items()})
    names = {
        "is_known": "is_known",
        "is_in_sight": "is_in_sight",
        "awareness": "awareness",
        "rate": "rate",
    }
    names |= {"is_unreported": "has_news", "is_reporting": "is_reporting"}
    beliefs = {
        key: new.packed(memory.columns("pairs", name)[rows, 0]) for key, name in names.items()
    }
    for key, old in (("sightings", "last"), ("reports", "report")):
        columns = memory.columns("pairs", " ".join(f"{old}.{name}" for name in _SIGHTING.split()))
        beliefs[key] = new.packed(np.maximum(columns[rows], -LARGEST))
    proxies = [
        [new.id_of(watcher), new.value(threat), new.value(noticing.at(body)["actor"])]
        for (watcher, threat), body in (noticing / "stand_ins").items("held")
    ]
    return {
        "agents": _columns(agents),
        "beliefs": beliefs | {"threats_as_seen": new.values(map(copies.get, rows))},
        "last_number": memory["numbers_given"],
        "proxies": proxies,
        "threat_points": [new.values(pair) for pair in perception.items("marks")],
        "hearing": {"listened_at": (noticing / "hearing")["last_frame"]},
        "tracking": _tracking(new, noticing / "trails"),
    }


def _tracking(new: _Objects, trails: _Old) -> Node:
    log, settings, viewers = (
        list(map(trails.at, trails["log"])),
        dict[int, Node](),
        dict[str, Node](),
    )
    entries, squads, poses, rows = [], [np.empty(0)], [np.empty((0, 8))], list[int]()
    for looks in log:
        world = looks / "world"
        if world.ref["ref"] not in settings:
            groups = [world.at(group).items("items") for _, group in world.items("groups")]
            setting = {key: new.value(world[key]) for key in ("level", "ambient_light", "sun")}
            setting["markers"] = new.values(marker for group in groups for marker in group)
            settings[world.ref["ref"]] = len(settings), setting
        eyes = looks.items("eyes")
        for senses, mask in (eyes[place] for place in looks.items("places").tolist()):
            viewer = [new.value(senses), mask]
            rows.append(viewers.setdefault(repr(viewer), (len(viewers), viewer))[0])
        squads.append(looks.items("squads"))
        poses.append(np.minimum(looks.items("poses"), LARGEST))
        entries.append(
            {
                "time": looks["time"],
                "setting": settings[world.ref["ref"]][0],
                "views": len(squads[-1]),
            }
        )
    return {
        "log": _columns(entries),
        "settings": [setting for _, setting in settings.values()],
        "viewers": [viewer for _, viewer in viewers.values()],
        "view_viewers": new.packed(np.array(rows, np.int32)),
        "view_squads": new.packed(np.concatenate(squads).astype(np.int32)),
        "view_poses": new.packed(np.concatenate(poses)),
    }


def _tactics(new: _Objects) -> Iterator[tuple[str, Node]]:
    spots, facings, settings, agents, squads = [], [], [], [], {}
    actions, tracking = [], []
    for agent in new.agents:
        conduct, questions = agent / "conduct", agent / "questions"
        holder, facing = conduct / "holder", conduct / "facing"
        history = list(map(new.packed, holder.items("history")))
        spots.append(
            {
                "spot": new.value(holder["spot"]),
                "arrived_at": holder["arrived_at"],
                "history": history,
            }
        )
        facings.append(
            {
                "looks_at": new.value(facing["looks_at"]),
                "is_aiming": facing["is_aiming"],
                "faces_target": facing["has_turned"],
            }
        )
        own = {key: new.value(questions[key]) for key in ("pipeline", "costs")}
        own["allows_desperate_retreat"] = bool(questions["allows_desperate_retreat"])
        settings.append(own | {"subjects": new.value((questions / "subjects")["given"])})
        lean, search = new.values([conduct["lean"], (agent / "retreats")["search"]])
        agents.append(
            {"retreats_begun": questions["retreats_begun"], "lean": lean, "search": search}
        )
        if conduct["reservations"] is not None:
            squad = conduct / "reservations" / "squad"
            members = list(map(new.id_of, squad.items("members")))
            squads[squad.ref["ref"]] = {"squad": new.value(squad.ref), "members": members}
    for agent in new.agents[:1]:
        running = (agent / "conduct" / "performances").items("running")
        actions = [_action(new, number, agent.at(each)) for number, (each, _) in running]
        due = (agent / "conduct" / "facing" / "glances").items("due")
        tracking = [[new.id_of(facing), at] for facing, at in due]
    yield "spots", _columns(spots)
    yield "facing", {"agents": _columns(facings), "tracking": tracking}
    yield "actions", actions
    yield (
        "tactics",
        {
            "settings": _columns(settings),
            "agents": _columns(agents),
            "squads": list(squads.values()),
        },
    )


def _action(new: _Objects, number: int, old: _Old) -> Node:
    action, steps = {"agent": number, "action": new.value(old["action"])}, old / "steps"
    if steps.subclass in _PROGRESS:
        names = ["spot", "has_started", "is_over", "action", "rounds_left", "shots_left", "next"]
        names += ["seed", "shots", "until", "fired_at"]
        values = new.values(steps[name] for name in names if name in steps.entry["fields"])
        exact = {key: old[key] for key in ("has_started", "is_walking", "resumes_at")}
        exact |= {"progress": _PROGRESS[steps.subclass], "values": values}
        action["exact"] = exact | {"deferred_command": new.value(old["put_off"])}
    return action


def _entry(kind: str, subclass: str = "", contents: Node = None, **fields: Node) -> Node:
    marks = {"$kind": kind, "$class": subclass or None, "$contents": contents}
    return {key: each for key, each in marks.items() if each is not None} | fields


def _columns(rows: Iterable[Mapping[str, Node]]) -> dict[str, list[Node]]:
    listed = list(rows)
    return {key: [row[key] for row in listed] for key in (listed[0] if listed else ())}


def _descendants(cls: type) -> Iterator[Any]:
    subclass: type
    for subclass in type.__subclasses__(cls):
        yield subclass
        yield from _descendants(subclass)


def _digest(level: Level) -> str:
    first = with_obstacles(level, internals_of(level).lineage.obstacles)
    numbers = [
        (first.step_height, first.headroom),
        *internals_of(first).geometry.fingerprint(),
        *((*link.start, *link.end, link.one_way) for link in first.links),
        *(each.position for each in first.markers if isinstance(each, Located)),
        *(each.shape.bounds for each in first.markers if isinstance(each, Region)),
    ]
    names = [(type(each).__name__, each.name, each.layer) for each in first.obstacles]
    return millimetre_digest(
        [*names, *((type(m).__name__, None, "") for m in first.markers)], numbers
    )
