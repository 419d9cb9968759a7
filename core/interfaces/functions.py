"""Making a scorer, a provider or an action of a plain function."""

from __future__ import annotations

import inspect
from abc import abstractmethod
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

import attrs

from outwit.core.errors import InputError, quote
from outwit.core.interfaces.components import (
    RESERVED_KEYS,
    Action,
    Component,
    Cost,
    Provider,
    Scorer,
)

_C = TypeVar("_C", bound=Component)
_Function = Callable[..., Any]


def scorer(
    *,
    domain: str | tuple[str, ...],
    name: str | None = None,
    cost: Cost = Cost.MEDIUM,
    bounds: tuple[float, float] = (0.0, 1.0),
) -> Callable[[_Function], type[Scorer]]:
    """Make a scorer class of a function of the context and the candidates.

    The function's further arguments are the scorer's parameters, and its name is the scorer's.

    >>> @scorer(domain="words", cost=Cost.LOW)
    ... def short(context, candidates, limit: int = 3):
    ...     return [len(word) <= limit for word in candidates]
    >>> short(limit=2).score(None, ["ox", "hen"])
    [True, False]
    """
    members = {"domain": domain, "cost": cost, "bounds": bounds}
    return lambda function: _class_of(function, Scorer, "score", name, members)


def provider(
    *, domain: str | tuple[str, ...], name: str | None = None
) -> Callable[[_Function], type[Provider]]:
    """Make a provider class of a function of the context.

    The function's further arguments are the provider's parameters, and its name is the provider's.

    >>> @provider(domain="numbers")
    ... def first(context, count: int = 3):
    ...     return list(range(count))
    >>> first(count=2).generate(None)
    [0, 1]
    """
    return lambda function: _class_of(function, Provider, "generate", name, {"domain": domain})


class _FunctionAction(Action):
    """An action that is a function of the character."""

    @abstractmethod
    def act(self, character: Any) -> Any:
        """Call the function with the action's parameters."""

    def perform(self, context: Any, choice: Any) -> Generator[Any, Any, Any]:
        # A context is only a snapshot. Whoever steps the generator sends it the character.
        result = self.act((yield None))
        return (yield from result) if isinstance(result, Generator) else result


def action(
    *, domain: str | tuple[str, ...] = "behaviour", name: str | None = None
) -> Callable[[_Function], type[Action]]:
    """Make an action class of a function of the character, for behaviour trees to `use`.

    It may be a generator function, which takes one step at a time. Returning False is failure.
    Its further arguments are the action's parameters, and its name is the action's. The class keeps
    it as `function`. The default domain is that of a `Brain`.

    >>> @action()
    ... def eat(villager, bites: int = 1):
    ...     villager["hunger"] -= bites
    >>> eat.name, eat(bites=2).bites
    ('eat', 2)
    """
    return lambda function: _class_of(
        function,
        _FunctionAction,
        "act",
        name,
        {"domain": domain, "function": staticmethod(function)},
    )


def _class_of(
    function: _Function, base: Any, method: str, name: str | None, members: dict[str, Any]
) -> type[_C]:
    if not inspect.isfunction(function):
        raise InputError(f"expected a function, got {quote(function)}")
    given = list(inspect.signature(getattr(base, method)).parameters)[1:]
    arguments = list(inspect.signature(function).parameters.values())
    leading, parameters = arguments[: len(given)], arguments[len(given) :]
    if len(leading) < len(given) or any(a.kind > a.POSITIONAL_OR_KEYWORD for a in leading):
        raise InputError(f"{function.__name__} must first take {' and '.join(given)}")
    for each in parameters:
        if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise InputError(f"{function.__name__}: a parameter needs a name, unlike {each}")
        if each.name in (*RESERVED_KEYS, "name", *members, *dir(base)) or each.name[0] == "_":
            raise InputError(f"{function.__name__}: a parameter cannot be called {each.name!r}")
    names = [each.name for each in parameters]

    def call(self: Component, *given: Any) -> Any:
        return function(*given, **{key: getattr(self, key) for key in names})

    namespace = {
        **members,
        **{each.name: each.default for each in parameters if each.default is not each.empty},
        "name": name or function.__name__,
        method: call,
        "__annotations__": {each.name: _type_of(each) for each in parameters},
        # The class takes the function's place in its module, where pickle will look for it.
        **{key: getattr(function, key) for key in ("__qualname__", "__doc__")},
        "__module__": function.__module__ or "__main__",  # Under a bare `exec` it has none.
    }
    cls = type(base)(function.__name__, (base,), namespace)
    return cast("type[_C]", attrs.frozen(cls, kw_only=True, slots=False))


def _type_of(parameter: inspect.Parameter) -> Any:
    """Its annotation, or else what its default suggests."""
    if parameter.annotation is not parameter.empty:
        return parameter.annotation
    suggested = {bool: bool, int: int | float, float: float, str: str}
    return suggested.get(type(parameter.default), Any)
