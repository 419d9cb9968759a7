"""The weights, parameters and settings of a pipeline that a tuning may change."""

from __future__ import annotations

import contextlib
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from outwit import InputError, Pipeline, Profile, quote, reading, unknown
from outwit.core.loading.conditions import when_table
from outwit.core.loading.recipe import Entry
from outwit.core.loading.schema import fields_of

Value = bool | int | float | str
# With no range given, a weight may be this many times more or less, and any other number this many.
_WEIGHT_SPAN, _OTHER_SPAN = 10, 2


@attrs.frozen(kw_only=True)
class Variable:
    """A value, by a name such as scorers.distance.weight, and a range or some choices for it."""

    name: str
    low: float = 0.0
    high: float = 0.0
    is_whole: bool = False
    choices: tuple[Any, ...] = ()

    def distribution(self) -> Any:
        """Optuna's distribution. A range that does not reach 0 is searched on a log scale."""
        from optuna import distributions

        if self.choices:
            return distributions.CategoricalDistribution(self.choices)
        if self.is_whole:
            return distributions.IntDistribution(round(self.low), round(self.high))
        low, high = sorted((self._sign * self.low, self._sign * self.high))
        return distributions.FloatDistribution(low, high, log=low > 0)

    def from_optuna(self, value: Any) -> Any:
        """A suggestion as the pipeline takes it, with no more digits than matter."""
        if self.choices or self.is_whole:
            return value
        return min(max(float(f"{self._sign * value:.4g}"), self.low), self.high)

    def to_optuna(self, value: Any) -> Any:
        """A pipeline's value as Optuna takes it, which for a negative range is its magnitude."""
        return value if self.choices or self.is_whole else self._sign * value

    def admits(self, value: Any) -> bool:
        """Whether the variable may take this value."""
        if self.choices:
            return value in self.choices
        return type(value) in (int, float) and self.low <= value <= self.high

    @property
    def _sign(self) -> int:
        return -1 if self.high < 0 else 1


def values_of(pipeline: Pipeline) -> dict[str, Any]:
    """Each single value that a pipeline has, by a variable's name."""
    found = {
        f"settings.{k}": getattr(pipeline.settings, f.name)
        for k, f in fields_of(type(pipeline.settings)).items()
    }
    found |= {"selection.margin": pipeline.margin, "combine": pipeline.combine}
    found |= {name: limit.value for name, limit in _limits_of(pipeline).items()}
    for kind in ("providers", "scorers", "actions"):
        for entry in getattr(pipeline, kind):
            own = {
                k: getattr(entry.component, f.name)
                for k, f in fields_of(type(entry.component)).items()
            }
            own |= {} if kind == "providers" else {"weight": entry.weight}
            found |= {f"{kind}.{entry.id}.{key}": value for key, value in own.items()}
    return {
        name: value for name, value in found.items() if value is None or isinstance(value, Value)
    }


class _Limit(NamedTuple):
    entry: Entry
    fact: str
    value: float


def _limits_of(pipeline: Pipeline) -> dict[str, _Limit]:
    """Each `below` and `above` in a `when`, by a name such as scorers.flee.when.health.below."""
    return {
        f"{kind}.{entry.id}.when.{each.fact}.{side}": _Limit(entry, each.fact, value)
        for kind in ("providers", "scorers", "actions")
        for entry in getattr(pipeline, kind)
        for each in entry.when
        for side, value in (("below", each.below), ("above", each.above))
        if value is not None
    }


def with_values(pipeline: Pipeline, values: Mapping[str, Any]) -> Pipeline:
    """The pipeline with its variables set."""
    changes: dict[str, Any] = {}
    entries: dict[tuple[str, str], dict[str, Any]] = {}
    limits = _limits_of(pipeline)
    for name, value in values.items():
        section, _, rest = name.partition(".")
        owner, _, key = rest.rpartition(".")
        if limit := limits.get(name):
            table = entries.setdefault((section, limit.entry.id), {})
            table.setdefault("when", when_table(limit.entry.when))[limit.fact][key] = value
        elif owner:
            entries.setdefault((section, owner), {})[key] = value
        elif key:
            changes.setdefault(section, {})[key] = value
        else:
            changes[section] = value
    for (section, owner), table in entries.items():
        changes.setdefault(section, []).append({"id": owner, **table})
    return pipeline.changed(Profile(**changes))


def variables_of(pipeline: Pipeline, requests: Sequence[str]) -> tuple[Variable, ...]:
    """The variables given as NAME, NAME=LOW:HIGH or NAME=A,B; "weights" is each weight but 0."""
    values, variables = values_of(pipeline), dict[str, Variable]()
    for request in requests or ["weights"]:
        name, _, given = (part.strip() for part in request.partition("="))
        if request == "weights":
            weights = [each for each, value in values.items() if each.endswith(".weight") and value]
            variables |= {
                each: _variable(each, "", values[each]) for each in weights if each not in variables
            }
        elif name == "weights":
            raise InputError("--vary weights takes no range; give one to each weight by its name")
        elif name not in values:
            raise InputError(f"--vary: {unknown('value', name, ['weights', *values])}")
        else:
            with reading(f"--vary {name}"):
                variable = variables[name] = _variable(name, given, values[name])
                for end in variable.choices or (variable.low, variable.high):
                    with_values(pipeline, {name: end})
    if not variables:
        raise InputError(
            f"{pipeline.name} has no weights; name with --vary some of {', '.join(values)}"
        )
    return tuple(variables.values())


def _variable(name: str, given: str, now: Any) -> Variable:
    if "," in given or (isinstance(now, bool) and not given):
        return Variable(name=name, choices=tuple(map(_read, (given or "false,true").split(","))))
    is_whole = type(now) is int
    if given:
        ends = [_read(each) for each in given.split(":")]
        is_whole = is_whole or (now is None and all(type(each) is int for each in ends))
    elif type(now) in (int, float) and now:
        span = _WEIGHT_SPAN if name.endswith(".weight") else _OTHER_SPAN
        ends = sorted((-(-now // span) if is_whole else now / span, now * span))
    else:
        raise InputError(f"it is {quote(now)} now, so give it LOW:HIGH, or choices as A,B")
    if (
        len(ends) != 2
        or any(type(each) not in (int, float) for each in ends)
        or not ends[0] < ends[1]
    ):
        raise InputError(f"expected LOW:HIGH, or choices as A,B, got {quote(given)}")
    return Variable(name=name, low=float(ends[0]), high=float(ends[1]), is_whole=is_whole)


def _read(text: str) -> Any:
    with contextlib.suppress(tomllib.TOMLDecodeError):
        if isinstance(value := tomllib.loads(f"value = {text}")["value"], Value):
            return value
    return text.strip()
