"""Hints as rows, read from a table for each effect or from lines of five columns."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from outwit import Hint, HintRow, InputError, Vocabulary, at_key, convert, quote, unknown
from outwit.plugins.cards.cardfiles.hint import GROUP_CATEGORIES, CardHint
from outwit.plugins.cards.cardfiles.shorthand import spelt_out
from outwit.plugins.cards.rules import facts

KEYS = {
    "instant": ("played",),
    "card_played": ("played",),
    "activation": ("activated",),
    "attacking": ("attacking", "not_blocked", "blocked"),
    "blocking": ("blocking", "attacked"),
    "card_is_blocked": ("blocked", "not_blocked"),
    "death": ("put_to_graveyard",),
    "triggered": (),
    "inherent": ("in_play",),
    "then": (),
}
"""The situation keys, and the occurrences that each allows, the default first. () allows any."""

_MISSPELT = {"opponnet": "opponent", "multiplyer": "multiplier", "chose": "choose"}
_PREFIX = re.compile(r"^(hint_)?(occurrence|[st]type|[st]r|[st]count|[st]time|pr|target|source)_")
_LABELS = {
    "is_single_target": "single_target",
    "while_attacker_declaration": "instant_attacker_declared",
    "while_blocker_declaration": "instant_blocker_declared",
}
_ROLE_COLUMNS = {
    "": "target",
    "restriction": "restriction",
    "restrictions": "restriction",
    "count": "count",
    "effect_count": "count",
    "type": "effect",
    "effect_type": "effect",
}
_COLUMNS = {
    **{category: ("target", category) for category in GROUP_CATEGORIES},
    "play_restrictions": ("target", "play_restriction"),
    **{
        f"{role}_{words or suffix}".rstrip("_"): (role, category)
        for role in ("watch", "source", "target")
        for words, category in _ROLE_COLUMNS.items()
        for suffix in ("", role)
    },
}


class Row(NamedTuple):
    """One hint of a card, with the group that it is in, and that group's situation key."""

    group: str
    key: str | None
    role: str
    given: HintRow


def _normalised(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.lower().replace("(s)", ""))
    return "_".join(_MISSPELT.get(word, word) for word in words)


class CardVocabulary(Vocabulary):
    """The installed hints, under JPortal's spellings too, and the keywords that are known."""

    keywords = frozenset(facts.KEYWORDS)

    def spelling(self, name: str) -> str:
        return _normalised(name)

    def get(self, name: str) -> Hint | None:
        name = _normalised(name)
        for each in (name, _PREFIX.sub("", name)):
            longer = each.replace("multiplier_", "multiplier_restriction_")
            if hint := self.hints.get(_LABELS.get(each, each)) or self.hints.get(longer):
                return hint
        return None

    def keyword(self, word: str) -> str:
        """The standard spelling of a keyword that is built in, or that a card file defined."""
        if (name := facts.keyword(word)) not in self.keywords:
            raise InputError(unknown("keyword", word, sorted(self.keywords)))
        return name

    def read(self, hint: Hint, value: object) -> Any:
        assert isinstance(hint, CardHint)
        read = hint.read(value)
        if type(hint).spelling is facts.keyword:
            for word in read:
                self.keyword(word)
        return read


def _key(text: object) -> str:
    if (key := _normalised(convert(text, str))) not in KEYS:
        raise InputError(unknown("situation key", text, KEYS))
    return key


def rows_of_effects(effects: Sequence[Mapping[str, Any]], vocabulary: CardVocabulary) -> list[Row]:
    """The rows of a card's `effects`, each with hints, a `key`, a `source` and a `watch`."""

    def name_of(text: str) -> str | None:
        hint = vocabulary.get(text)
        return hint.name if hint else None

    rows: list[Row] = []
    key_before = None
    for index, effect in enumerate(effects):
        group, table, before = f"effects[{index}]", dict(effect), len(rows)
        with at_key(group, "key"):
            key = _key(table.pop("key")) if "key" in table else None
        key_before = key_before if key == "then" else key
        with at_key(group):
            roles = spelt_out(table, name_of, is_static=key_before == "inherent")
        for role, hints in roles.items():
            place = group if role == "target" else f"{group}.{role}"
            rows += [Row(group, key, role, each) for each in vocabulary.rows(hints, place)]
        if len(rows) == before:
            raise InputError(f"{group}: it has no hints; add some, or remove it")
    return rows


def rows_of_lines(lines: str | Sequence[Sequence[Any]], vocabulary: CardVocabulary) -> list[Row]:
    """The rows of lines or lists of: number, situation key, category, name and value."""
    texts = lines.split("\n") if isinstance(lines, str) else [" ".join(map(str, c)) for c in lines]
    numbered = []
    for index, text in enumerate(filter(str.strip, texts), start=1):
        words = text.replace("|", " ").split()
        if index == 1 and words and words[0].lower().rstrip(".") in ("no", "number"):
            continue
        with at_key(place := f"row {index}"):
            numbered.append(_row(place, words, vocabulary))
    return [row for _, row in sorted(numbered, key=lambda each: each[0])]


def _row(place: str, words: list[str], vocabulary: CardVocabulary) -> tuple[int, Row]:
    if len(words) < 5 or not re.fullmatch("[0-9]{1,6}", words[0]):
        got = quote(" ".join(words))
        raise InputError(f"expected a number, a key, a category, a name and a value, got {got}")
    size = next((n for n in (3, 2) if _normalised(" ".join(words[1 : n + 1])) in KEYS), 1)
    key, rest = _key(" ".join(words[1 : size + 1])), words[size + 1 :]
    # Columns may be one space apart, so try each way to split what is left.
    cuts = [n for n in (3, 2, 1) if _normalised(" ".join(rest[:n])) in _COLUMNS]
    if not cuts:
        raise InputError(unknown("category", _normalised(" ".join(rest[:2])), _COLUMNS))
    misplaced = None
    for cut in cuts:
        role, category = _COLUMNS[_normalised(" ".join(rest[:cut]))]
        for end in range(min(len(rest) - 1, cut + 8), cut, -1):
            if (hint := vocabulary.get(" ".join(rest[cut:end]))) and hint.category == category:
                with at_key(hint.name):
                    given = vocabulary.row(hint.name, " ".join(rest[end:]), place)
                group = f"group {int(words[0])} of {key}"
                return int(words[0]), Row(group, key, role, given)
            misplaced = misplaced or hint
    hint = misplaced or vocabulary.find(" ".join(rest[cuts[0] : -1]))
    raise InputError(f"{hint.name} is of the category {hint.category!r}; correct that column")
