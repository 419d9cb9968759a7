"""Where an entry takes part: testing its `when`, and that its `subject` exists."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import attrs

from outwit.core.errors import GameDataError, InputError
from outwit.core.interfaces.context import Context
from outwit.core.interfaces.facts import PerCandidate, find_fact, values_of
from outwit.core.loading.conditions import Condition
from outwit.core.loading.recipe import Entry
from outwit.core.running.selection import Rows

Tests = Sequence[tuple[Condition, PerCandidate]]


def subject_of(entry: Entry) -> str | None:
    """The subject that the pipeline aims a component at, unless that is its default."""
    field = getattr(attrs.fields(type(entry.component)), "subject", None)
    subject = field and entry.component.subject
    return subject if field and isinstance(subject, str) and subject != field.default else None


def check_subject(entry: Entry, context: Context) -> None:
    """Refuse an unknown subject, even if a lazy run would never call the component."""
    try:
        if (subject := subject_of(entry)) is not None:
            context.subject(subject)
    except GameDataError as error:
        raise InputError(f"the subject of {entry.id!r}: {error}") from None


def candidate_tests(entry: Entry, context: Context) -> Tests | None:
    """An entry's conditions about candidates; or None if one about the context fails."""
    if not entry.when:
        return ()
    facts, tests = context.known_facts(), []
    try:
        for condition in entry.when:
            fact = find_fact(facts, condition.fact)
            if isinstance(fact, PerCandidate):
                tests.append((condition, fact))
            elif not condition.holds(fact):
                return None
    except GameDataError as error:
        raise in_when(entry, error) from None
    return tests


def passing(entry: Entry, tests: Tests, take: Callable[[Rows], Any], rows: Rows) -> Rows:
    """The rows that pass every test. A test is tried only on those that passed the one before."""
    try:
        for condition, fact in tests:
            if len(rows):
                rows = rows[condition.holds_for_each(values_of(fact, condition.fact, take(rows)))]
    except GameDataError as error:
        raise in_when(entry, error) from None
    return rows


def applies(entry: Entry, context: Context) -> bool:
    """Whether an action's `when` holds."""
    tests = candidate_tests(entry, context)
    if tests:
        fault = f"an action cannot test {tests[0][0].fact!r}, which is about each candidate"
        raise in_when(entry, fault)
    return tests is not None


def in_when(entry: Entry, fault: object) -> InputError:
    """The error for a fault in the entry's `when`."""
    return InputError(f"the `when` of {entry.id!r}: {fault}")
