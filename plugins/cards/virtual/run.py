"""One resolution of a spell or an ability: picking each clause's subjects, and acting on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from outwit.plugins.cards.cardfiles.card import CHANGES, Ability
from outwit.plugins.cards.cardfiles.clause import SIZES, Clause, ContinuousEffect, OneShotEffect
from outwit.plugins.cards.cardfiles.english import search_prompt
from outwit.plugins.cards.rules.facts import ManaCost
from outwit.plugins.cards.rules.mana import can_pay, choose_lands
from outwit.plugins.cards.rules.moves import Ids, Question, Slot
from outwit.plugins.cards.rules.position import BOTH, Effect, StackItem
from outwit.plugins.cards.virtual.idleness import is_idle
from outwit.plugins.cards.virtual.paying import mana_of, spend
from outwit.plugins.cards.virtual.state import State

_PROMPTS = {
    ("hand", "graveyard"): "discard",
    ("field", "graveyard"): "sacrifice",
    ("lands", "graveyard"): "sacrifice",
}
_YES_NO = Slot((), 0, 1)
_ZONES_WITH_EFFECTS = ("field", "lands", "stack")


class Run:
    """A spell or an ability as it resolves. A hint's effect is called with it.

    Attributes:
        match: The virtual match, to read and to change.
        controller: The seat that controls it.
        source: Its card.
        previous: What the last clause affected; at first, what a trigger concerns, or the host.
        made: The tokens that the clause has made. They count as what it affected.
    """

    clause: Clause

    def __init__(self, match: State, item: StackItem) -> None:
        self.match, self.item = match, item
        self.controller, self.source = item.controller, item.card
        self.previous = item.about or match.hosts(item.card)
        self.made: list[int] = []
        self.last_players: Ids = ()
        self.shares: dict[int, int] = {}
        self._sizes = {card: item.noted[:2] for card in item.about[:1] if any(item.noted[:2])}
        self._source_keywords = None
        if known := item.last_known:
            self._source_keywords = known.keywords
            self._sizes |= {self.source: known.size} if known.size else {}
        self._amounts: dict[int, int] = {0: item.noted[2]}
        self._outcomes: dict[int, int] = {}
        self._spared: set[int] = set()
        self._controllers: dict[int, int] = {}

    def amount(self, subject: int) -> int:
        """The clause's amount, for one of its subjects."""
        clause = self.clause
        if clause.divided:
            return self.shares.get(subject, 0)
        amount = clause.factor * (1 if clause.amount is None else clause.amount)
        for measure in clause.measures.values():
            amount *= max(measure(self, subject), 0)
        return amount

    def amount_before(self, subject: int) -> int:
        """The previous clause's amount: the one for this subject, if it had one for each."""
        return self._amounts.get(subject, self._amounts[0])

    def came_to(self, subject: int, amount: int) -> None:
        """Say how much an effect really did to a subject, for a later `special`."""
        self._outcomes[subject] = amount

    def spare(self, card: int) -> None:
        """Say that an effect failed to move a card, which a later `special` then does not count."""
        self._spared.add(card)

    def deal_damage(self, subject: int) -> None:
        """Let the card deal the clause's amount, as it last was in play if it has left."""
        match, source, amount = self.match, self.source, self.amount(subject)
        if match.is_in_play(source):
            dealt = match.deal_damage(source, subject, amount)
        else:
            keywords, seat = self._source_keywords, self.controller
            dealt = match.deal_damage(source, subject, amount, keywords=keywords, seat=seat)
        self.came_to(subject, dealt)

    def size_before(self) -> tuple[int, ...]:
        """The power and toughness of the previous target, as they last were in play."""
        card = next((each for each in self.previous if each in self.match.cards), self.source)
        if card in self._sizes and not self.match.is_in_play(card):
            return self._sizes[card]
        return self.match.traits(card)[:2]

    def fitting(self, clause: Clause, cards: Ids | list[int]) -> list[int]:
        """Those of the cards that pass the clause's restrictions."""
        match, source = self.match, self.source
        found = [card for card in cards if card != source or clause.self_ok]
        for test in clause.tests:
            found = [card for card in found if test(match, card, source)]
        return found

    def cards_of(self, clause: Clause, seats: list[int] | None = None) -> list[int]:
        """The cards in the clause's zones that fit it, by id."""
        match = self.match
        seats = seats or [side ^ self.controller for side in clause.sides] or [0, 1]
        found: list[int] = []
        for zone in clause.zones:
            if zone != "stack":
                for seat in seats:
                    found += self.fitting(clause, match.zones[seat][zone])
                continue
            abilities = "stack_negate_ability" in clause.hints
            spells = "stack_negate_stack_card" in clause.hints or not abilities
            for item in match.stack:
                wanted = spells if item.ability == "spell" else abilities
                if wanted and item.controller in seats and self.fitting(clause, (item.card,)):
                    found.append(item.id)
        return sorted(found)

    def players_of(self, clause: Clause) -> list[int]:
        """The players that the clause names, the active one first."""
        if len(clause.players) == 2:
            return [~self.match.active, ~(1 - self.match.active)]
        return [~(side ^ self.controller) for side in clause.players]

    def options(self, clause: Clause) -> Ids:
        """What a targeted clause can target."""
        cards = [] if clause.one_player or not clause.zones else self.cards_of(clause)
        return (*sorted(self.players_of(clause)), *filter(self._can_target, cards))

    def _can_target(self, card: int) -> bool:
        match = self.match
        if not match.is_in_play(card):
            return True
        traits = match.traits(card)
        return not (
            "shroud" in traits.keywords
            or ("hexproof" in traits.keywords and match.where[card][0] != self.controller)
            or (traits.protections and traits.is_protected_from(match.traits(self.source)))
        )

    def subjects(self, clause: Clause, targets: Ids = ()) -> list[int]:
        """The cards and players that the clause affects, or that a later choice picks from."""
        match = self.match
        if clause.is_targeted:
            if clause.zones and clause.one_player:
                return self.cards_of(clause, [~player for player in targets]) if targets else []
            return list(targets)
        if not clause.fixed:
            return self.cards_of(clause) + self.players_of(clause)
        base = clause.fixed[0]
        if base in ("owner", "controller"):
            card = next((each for each in self.previous if each in match.owners), self.source)
            seat = match.where[card][0]
            last = seat if match.is_in_play(card) else self._controllers.get(card, seat)
            return [~(match.owners[card] if base == "owner" else last)]
        if base in ("that_player", "same_player"):
            is_same = base == "same_player"
            return list(self.last_players) if is_same else [self.item.player or ~match.active]
        named = (self.source,) if base == "self" else self.previous
        named = match.hosts(self.source) if base == "host" else named
        return [
            each
            for each in named
            if each < 0
            or (
                each in match.cards and all(test(match, each, self.source) for test in clause.tests)
            )
        ]

    def resolve(self, ability: Ability) -> bool:
        """Do what the ability says. False if it had targets and they are all gone."""
        legal = []
        for clause, chosen in zip(ability.targeted, self.item.targets, strict=False):
            options = self.options(clause)
            legal.append(tuple(target for target in chosen if target in options))
            if clause.divided:
                self.shares = dict(zip(chosen, self.item.shares, strict=False))
        if any(self.item.targets) and not any(legal):
            return False
        run_clauses(self, ability, legal, self._agrees, self.perform)
        return True

    def holds(self, clause: Clause, subjects: list[int]) -> bool:
        """Whether the clause's condition and its limits on the count are met."""
        if clause.needed and not clause.needed[0] <= len(subjects) <= clause.needed[1]:
            return False
        if clause.gate == "condition":
            return bool(self.amount(0) if clause.measures else subjects or clause.needed)
        return True

    def _agrees(self, prompt: str) -> bool:
        question = Question("amount", self.controller, self.source, slot=_YES_NO)
        return bool(self.match.ask(question._replace(prompt=prompt)).x)

    def ransom_for(self, clause: Clause, subject: int) -> tuple[ManaCost, Ids] | None:
        """What would spare a subject, and the sources to pay it with, if its controller can."""
        if clause.ransom is None:
            return None
        match, asked = self.match, clause.ransom
        cost = ManaCost(asked.generic + asked.x * self.item.x, asked.colors)
        mana = mana_of(match, seat := match.controller(subject))
        if not can_pay(cost, [colors for _, colors in mana]):
            return None
        return cost, choose_lands(cost, 0, mana, (), match.creatures(seat))

    def _unpaid(self, clause: Clause, subjects: list[int]) -> list[int]:
        """The subjects that remain once their controllers have been asked to pay for each."""
        if clause.ransom is None:
            return subjects
        match, left = self.match, []
        for subject in subjects:
            if ransom := self.ransom_for(clause, subject):
                seat, prompt = match.controller(subject), f"pay {ransom[0]}"
                if len(subjects) > 1 and subject in match.cards:
                    prompt += f" for {match.cards[subject].name}"
                if match.ask(Question("amount", seat, self.source, (), _YES_NO, prompt=prompt)).x:
                    spend(match, seat, ransom[1])
                    continue
            left.append(subject)
        return left

    def price(self, clause: Clause) -> Slot | None:
        """The cards that can pay a cost or an "unless", and how many; None if it takes none."""
        self.clause = clause
        if clause.takes:
            seat = clause.players[0] ^ self.controller if clause.players else self.controller
            cards = sorted(self.fitting(clause, self.match.zones[seat][clause.takes]))
            count = len(cards) if clause.every else self.amount(~seat)
            return Slot(tuple(cards), count, count)
        if clause.zones and not clause.every:
            cards = self.cards_of(clause)
            return Slot(tuple(cards), clause.least or 0, min(clause.most or 0, len(cards)))
        return None

    def can_pay(self, clause: Clause) -> bool:
        """Whether the clause can be done in full."""
        if slot := self.price(clause):
            return len(slot.options) >= slot.least
        match, subjects = self.match, self.subjects(clause)
        if "lose_life" in clause.hints:
            return all(match.life[~player] >= self.amount(player) for player in subjects)
        if kind := clause.hints.get("remove_counter"):
            return all(match.counters(card, kind) >= self.amount(card) for card in subjects)
        return bool(subjects) and not ("tap" in clause.hints and match.tapped & set(subjects))

    def perform(self, clause: Clause, subjects: list[int], chosen: Ids | None = None) -> None:
        """Act on the subjects, or on the cards that are picked among them or from their zones."""
        self.clause = clause
        amounts: dict[int, int] = {}
        self._outcomes, self._spared = {}, set()
        if chosen is not None:
            subjects = self._act(clause, list(chosen))
        elif clause.takes:
            players = self._unpaid(clause, [each for each in subjects if each < 0])
            taken = {player: self._take(clause, ~player) for player in players}
            amounts = {player: len(cards) for player, cards in taken.items()}
            subjects = [card for cards in taken.values() for card in cards]
        else:
            if clause.choosers:
                slot = Slot(tuple(subjects), clause.least or 0, clause.most or 0)
                subjects = list(self._pick(clause, slot, self.controller))
            subjects = self._unpaid(clause, subjects)
            if any(effect.takes_amount for effect in clause.deeds):
                amounts = {subject: self.amount(subject) for subject in subjects}
            self._act(clause, subjects)
            amounts |= self._outcomes
            if clause.shuffles:
                for seat in sorted({self.match.owners.get(each, ~each) for each in subjects}):
                    self.match.shuffle(seat)
        self.previous, self.made = tuple(self.made or subjects), []
        if subjects:
            self._witness(clause, "")
        total = sum(amounts.values()) if amounts else len(subjects) - len(self._spared)
        self._amounts = {**amounts, 0: total}

    def _act(self, clause: Clause, subjects: list[int]) -> list[int]:
        match = self.match
        if clause.deeds:
            if match.is_in_play(self.source):  # The clause may take it out of play.
                traits = match.traits(self.source)
                self._source_keywords, self._sizes[self.source] = traits.keywords, traits[:2]
            for card in filter(match.is_in_play, subjects):
                self._sizes[card] = match.traits(card)[:2]
                self._controllers[card] = match.where[card][0]
        if clause.reveals:
            for each in subjects:
                shown = match.zones[~each]["hand"] if each < 0 else (each,)
                seers = 1 << self.controller | 1 << ~each if each < 0 else BOTH
                match.known.update({card: match.known.get(card, 0) | seers for card in shown})
        for one_shot in clause.deeds:
            for subject in subjects:
                if one_shot.suits(subject):
                    self._apply(clause, one_shot, subject)
        if clause.lasting:
            present = [
                s
                for s in subjects
                if s < 0 or (s in match.where and match.where[s][1] in _ZONES_WITH_EFFECTS)
            ]
            effects = self.effects_of(clause, present)
            match.set_effects(match.effects + effects)
            for effect in effects:
                if effect.kind == "control_change" and match.is_in_play(effect.subject):
                    match.give_control(effect.subject, self.controller)
        return subjects

    def _apply(self, clause: Clause, one_shot: OneShotEffect, subject: int) -> None:
        before = self.match.position if clause.place in self.match.witnessed else None
        one_shot.apply(self, subject)
        if before and before != self.match.position:
            self._witness(clause, one_shot.phrase)

    def _witness(self, clause: Clause, phrase: str) -> None:
        """Note, for `cards check`, that an effect has changed something; with "", that it ran."""
        if clause.place in self.match.witnessed:
            self.match.witnessed[clause.place].add(phrase)

    def effects_of(self, clause: Clause, subjects: list[int]) -> tuple[Effect, ...]:
        """The continuous effects that the clause puts on its subjects."""
        effects = []
        for lasting in clause.lasting:
            until, count = self._duration(clause, lasting)
            if until == "source" and self.match.where[self.source][1] not in _ZONES_WITH_EFFECTS:
                continue
            for subject in subjects:
                if ("players" if subject < 0 else "cards") not in lasting.on:
                    continue
                value = clause.filter if lasting.filters else lasting.value
                if lasting.kind == "control_change":
                    value = self.controller
                elif lasting.kind in SIZES and clause.measures:
                    value *= self.amount(subject)
                if value != 0 or lasting.kind in ("control_change", "base_power", "base_toughness"):
                    effects.append(Effect(lasting.kind, subject, value, until, count))
                    if clause.place in self.match.witnessed:
                        is_felt = not is_idle(self.match, lasting, effects[-1])
                        self._witness(clause, lasting.phrase if is_felt else "")
        return tuple(effects)

    def _duration(self, clause: Clause, lasting: ContinuousEffect) -> tuple[str, int]:
        default = "source" if clause.is_aura else lasting.until or "gone"
        until, count = clause.duration or (default, 1)
        if lasting.kind in ("aura", "player_aura") or until == "source":
            return "source", self.source
        if until == "once":
            until, count = lasting.until or ("gone" if lasting.kind in CHANGES else "turns"), 1
        return until, count

    def _take(self, clause: Clause, seat: int) -> list[int]:
        """Pick cards from one player's zone, and act on them."""
        match = self.match
        zone = match.zones[seat][clause.takes or ""]
        count = len(zone) if clause.every else self.amount(~seat)
        chooser = self._chooser(clause, seat)
        if clause.takes == "library" and not (clause.searches or clause.looks):
            if clause.up_to and count:
                asked = Question("amount", chooser, self.source, slot=Slot((), 0, count))
                count = match.ask(asked._replace(prompt="take how many cards")).x
            if "library_to_hand" in clause.hints and not clause.tests:
                if match.draw(seat, count):
                    self._witness(clause, next(e.phrase for e in clause.deeds if e.origin))
                match.known.update(dict.fromkeys(zone[:count] * clause.reveals, BOTH))
                return list(zone[:count])
            cards = self.fitting(clause, match.look(seat, count, chooser))
        else:
            pool = self.fitting(
                clause, match.look(seat, clause.looks, chooser) if clause.looks else zone
            )
            if clause.takes == "hand" and chooser != seat and clause.choosers != ["chance"]:
                match.known.update(dict.fromkeys(zone, BOTH))
            may_fail = clause.up_to or (clause.searches and bool(clause.tests))
            slot = Slot(tuple(sorted(pool)), 0 if may_fail else count, count)
            cards = list(self._pick(clause, slot, seat))
        if clause.searches:
            match.known.update(dict.fromkeys(cards, 1 << chooser))
        self._act(clause, cards)
        if clause.searches or clause.shuffles:
            self._shuffle_after(clause, seat, cards)
        return cards

    def _shuffle_after(self, clause: Clause, seat: int, cards: list[int]) -> None:
        match = self.match
        found = [c for c in cards if match.where[c][1] == "library"] * clause.searches
        kept = {card: match.known[card] for card in found if clause.on_top}
        match.shuffle(seat)
        for card in reversed(kept):
            match.move(card, "library")
        match.known.update(kept)

    def _chooser(self, clause: Clause, holder: int) -> int:
        seats = {"you": self.controller, "them": 1 - self.controller}
        return seats.get(clause.choosers[0], holder) if clause.choosers else holder

    def _pick(self, clause: Clause, slot: Slot, holder: int) -> Ids:
        size = len(slot.options)
        slot = Slot(slot.options, min(slot.least, size), min(slot.most, size))
        if slot.least == size or not slot.most:
            return slot.options[: slot.most]
        if clause.choosers == ["chance"]:
            return tuple(self.match.in_random_order(slot.options)[: slot.most])
        moves = [(effect.origin or "", effect.destination or "") for effect in clause.deeds]
        prompt = next((_PROMPTS[move] for move in moves if move in _PROMPTS), "choose")
        prompt = search_prompt(clause) if clause.searches else prompt
        question = Question("choose", self._chooser(clause, holder), self.source, slot=slot)
        leaning = clause.leaning or int(clause.searches)
        return self.match.ask(question._replace(prompt=prompt, leaning=leaning)).cards


def run_clauses(
    run: Run,
    ability: Ability,
    targets: Iterable[Ids],
    agrees: Callable[[str], bool],
    perform: Callable[[Clause, list[int]], None],
) -> None:
    """Go through an ability's clauses in order, and skip those that a source clause stops.

    Args:
        targets: Those of each targeted clause.
        agrees: Answers a prompt, for a clause that the controller may decline.
        perform: Is given each clause that takes effect, and its subjects.
    """

    def run_clause(clause: Clause, chosen: Ids) -> bool:
        """Return whether the rest of the clause's group runs."""
        run.clause = clause
        subjects = run.subjects(clause, chosen)
        if clause.is_on_players:
            run.last_players = tuple(each for each in chosen or subjects if each < 0)
        if clause is not ability.requirement and not run.holds(clause, subjects):
            return False
        if clause.gate == "unless":
            if not (run.can_pay(clause) and agrees("pay the price")):
                return True
        elif clause.gate == "may" and not (subjects and agrees("use its effect")):
            return False
        perform(clause, subjects)
        return clause.gate != "unless"

    slots = iter(targets)
    for group in ability.groups:
        goes_on = True
        for clause in group.clauses:
            chosen = next(slots, ()) if clause.is_targeted else ()
            if goes_on and clause.gate != "cost":
                goes_on = run_clause(clause, chosen)
