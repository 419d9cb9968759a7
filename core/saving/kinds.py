"""The kinds of object that a save may hold, and how a class is found again by its name."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, ClassVar

import attrs

from outwit.core.errors import InputError, quote
from outwit.core.interfaces.hooks import PROJECT
from outwit.core.loading.schema import at_key, convert, fields_of

Fields = dict[str, Any]


class Saveable:
    """The base of a game's own class, whose instances a save may then hold.

    By default a save holds all of an instance's attributes. Loading does not call `__init__`.

    Attributes:
        unsaved: The names of attributes to leave out, such as a sprite.
    """

    __slots__ = ()
    unsaved: ClassVar[Collection[str]] = ()

    def to_save(self) -> Any:
        """The instance's state, as any value that a save can hold."""
        return attributes_of(self)

    def from_save(self, state: Any) -> None:
        """Give an empty instance the state that `to_save` returned."""
        set_attributes(self, state)


class Record:
    """The base of an attrs class that is saved as a plain table. `outwit.convert` reads it back.

    The names of its fields are keys of the format. A field that has its default is left out.
    """

    __slots__ = ()


@attrs.frozen
class IfSaved:
    """A weak reference: it loads as `value` if the save holds that elsewhere, else as `default`."""

    value: Any
    default: Any = None


@attrs.frozen
class Kind:
    """How a save holds the instances of a class and of its subclasses.

    An instance is made from its fields first, and is given its contents once all other objects
    exist. So contents may refer to anything, in chains or cycles of any length.

    Attributes:
        name: What the save calls the kind.
        cls: The class.
        fields: Gives the table that an instance is made from.
        make: Makes an instance from its class and that table. It must check the values.
        contents: Gives the rest of an instance's state, or None.
        fill: Gives a new instance those contents, or None if it had none.
        label: Names a subclass within its module.
        class_of: The class that an instance is to be loaded as.
    """

    name: str
    cls: type
    fields: Callable[[Any], Fields] = lambda _: {}
    make: Callable[[Any, Fields], Any] = lambda cls, _: cls.__new__(cls)
    contents: Callable[[Any], Any] = lambda _: None
    fill: Callable[[Any, Any], object] = lambda *_: None
    label: Callable[[Any], str] = operator.attrgetter("__name__")
    class_of: Callable[[Any], type] = type

    @classmethod
    def of_attrs(
        cls, name: str, base: type[Any], check: Callable[[Any], object] = lambda _: None
    ) -> Kind:
        """The kind of an attrs class, whose constructor's arguments are keys of the format.

        Loading checks each by its validator, or else its type, and then calls `check` with the
        instance. Any mapping called `data`, and a subclass's further attributes, are its contents.
        """
        own = [field for field in attrs.fields(base) if field.init and field.name != "data"]
        names = {field.name for field in attrs.fields(base)} - {"data"}
        types = functools.cache(lambda: fields_of(base))
        has_data = "data" in attrs.fields_dict(base)
        typed = [field.alias for field in own if not (field.validator or field.converter)]

        def fields(instance: Any) -> Fields:
            values = ((field, getattr(instance, field.name)) for field in own)
            given = {str(field.alias): each for field, each in values if each is not field.default}
            converted(given)  # What a load would refuse must not be saved.
            return given

        def converted(given: Fields) -> Fields:
            checked = dict(given)
            for key in filter(given.__contains__, typed):
                with at_key(key):
                    checked[key] = convert(given[key], types()[key].type)
            return checked

        def make(subclass: Any, given: Fields) -> Any:
            base.__init__(instance := object.__new__(subclass), **converted(given))
            check(instance)
            return instance

        def fill(instance: Any, contents: Any) -> None:
            set_attributes(instance, contents, names)
            if has_data and not isinstance(instance.data, Mapping):
                raise InputError(f"data: expected a mapping, got {quote(instance.data)}")

        return cls(name, base, fields, make, lambda each: attributes_of(each, names) or None, fill)


class ClassNames:
    """The names of subclasses in one save. Only classes that the program has defined are found."""

    def __init__(self) -> None:
        self._by_base: dict[type, dict[str, type]] = {}

    def name_of(self, cls: type, kind: Kind) -> str:
        """The name by which `find` gives this subclass of a kind's class."""
        if self.find(name := _name_of(cls, kind), kind) is not cls:
            raise InputError(f"{cls.__name__} cannot be saved, because a later class has its name")
        return name

    def find(self, name: str, kind: Kind) -> type:
        """The subclass of this name. Nothing is imported."""
        if kind.cls not in self._by_base:
            self._by_base[kind.cls] = {_name_of(cls, kind): cls for cls in _descendants(kind.cls)}
        if (cls := self._by_base[kind.cls].get(name)) is None:
            raise InputError(f"it needs the class {quote(name)}; define or import that first")
        return cls


NAMED_TUPLE = Kind("named tuple", tuple)


def attributes_of(instance: object, known: Collection[str] = ()) -> Fields:
    """An instance's attributes, except the `known` ones and those that its class has `unsaved`."""
    state: Any = object.__getstate__(instance) or {}
    if isinstance(state, tuple):
        state = {**(state[0] or {}), **state[1]}
    unsaved = getattr(instance, "unsaved", ())
    unsaved = (unsaved,) if isinstance(unsaved, str) else unsaved
    attributes = Attributes()
    for name in state:
        if name not in known and name not in unsaved:
            attributes[name] = state[name]
    return attributes


def set_attributes(instance: object, attributes: Any, known: Collection[str] = ()) -> None:
    """Set what `attributes_of` gave for the same `known` names, even on a frozen instance."""
    if attributes is not None and not isinstance(attributes, (dict, Mapping)):
        raise InputError(f"expected a table of attributes, got {quote(attributes)}")
    for name, value in (attributes or {}).items():
        if name in known or name.startswith("__"):
            raise InputError(f"{quote(name)} is not an attribute of a {type(instance).__name__}")
        object.__setattr__(instance, name, value)


class Attributes(dict[str, Any]):
    """A dict whose keys an error shows as attributes: `Hero.health`, and not `Hero['health']`."""


def _name_of(cls: type, kind: Kind) -> str:
    """The name of one of outwit's own classes has no module, so that the class may move."""
    is_ours = cls.__module__.partition(".")[0] == PROJECT
    return kind.label(cls) if is_ours else f"{cls.__module__}:{kind.label(cls)}"


def _descendants(cls: type) -> Iterator[type]:
    subclass: type
    for subclass in type.__subclasses__(cls):
        yield subclass
        yield from _descendants(subclass)
