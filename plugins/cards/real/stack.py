"""Priority and the stack in the real match."""

from __future__ import annotations

from outwit.plugins.cards.real.resolution import Resolution
from outwit.plugins.cards.real.script import Ability, Modes, Scripts, Target
from outwit.plugins.cards.real.table import Dialogue, Player, Table, by_id, ids
from outwit.plugins.cards.rules.mana import can_pay, choose_lands
from outwit.plugins.cards.rules.moves import Move, Play, Question, Slot, mode_question
from outwit.plugins.cards.rules.position import FIRST_ABILITY_ID, Effect, StackItem

_BEFORE_ATTACKERS = ("upkeep", "draw", "main1", "combat_begin")
_TAP_ABILITY = "activated 0"


def plays_of(table: Table, scripts: Scripts, player: Player) -> tuple[Play, ...]:
    """What the player with priority can play."""
    is_turn = player is table.active
    is_main = is_turn and table.phase in ("main1", "main2") and not table.stack
    mana = player.mana
    allowed = 1 + sum(effect.value for effect in table.effects_on(player, "extra_lands"))
    plays: list[Play | None] = []
    for card in by_id(player.zones["hand"] + player.zones["field"]):
        script, cost = scripts[card.id], card.facts.cost
        if card.zone == "field":
            in_time = is_turn and table.phase in _BEFORE_ATTACKERS
            if script.tap_ability and in_time and card.can_tap:
                play = Play("activate", card.id, mana=mana)
                plays.append(_with_choices(table, player, script.tap_ability, play))
        elif card.is_a("Land"):
            if is_main and table.lands_played < allowed:
                plays.append(Play("land", card.id))
        elif can_pay(cost, [colors for _, colors in mana]):
            attacked = not is_turn and table.phase == "declare_attackers"
            is_fast = card.is_a("Instant") or card.has("flash")
            if (script.timing == "any" or attacked) if is_fast else is_main:
                for mode, spell in _by_mode(script.spell).items():
                    play = Play("cast", card.id, mode, cost, mana)
                    plays.append(_with_choices(table, player, spell, play))
    return tuple(play for play in plays if play)


def _by_mode(ability: Ability | Modes | None) -> dict[int, Ability | None]:
    return dict(enumerate(ability, start=1)) if isinstance(ability, tuple) else {0: ability}


def _with_choices(table: Table, player: Player, ability: Ability | None, play: Play) -> Play | None:
    if ability is None:
        return play
    if ability.sacrifice:
        if not (victims := ids([card for card in player.permanents if ability.sacrifice(card)])):
            return None
        play = play._replace(costs=(Slot(victims),))
    slots = _slots(table, player, ability)
    return None if slots is None else play._replace(targets=slots)


def _slots(table: Table, player: Player, ability: Ability) -> tuple[Slot, ...] | None:
    if (target := ability.target) is None:
        return ()
    options = _options(table, player, target)
    slot = Slot(options, target.least, min(target.most, len(options)), target.divided)
    return (slot,) if len(options) >= target.least else None


def _options(table: Table, player: Player, target: Target) -> tuple[int, ...]:
    found = sorted(target.options(table, player))
    return tuple(t for t in found if t < 0 or table.cards[t].can_be_targeted_by(player))


def play(table: Table, player: Player, offer: Play, move: Move) -> None:
    """Play a land, or pay for something and put it on the stack."""
    card = table.cards[move.card]
    if move.do == "land":
        table.lands_played += 1
        table.put(card, "battlefield")
        return
    item = StackItem(card.id, card.id, player.seat, "spell", move.targets, move.x, move.shares)
    if move.do == "activate":
        card.tapped, item = True, item._replace(id=_next_id(table), ability=_TAP_ABILITY)
    else:
        item = item._replace(mode=move.ability)
        table.put(card, "stack")
    creatures = ids(player.creatures)
    for source in move.lands or choose_lands(offer.cost, move.x, offer.mana, (), creatures):
        table.cards[source].tapped = True
    table.stack.append(item)
    for (paid,) in move.costs:
        victim = table.cards[paid]
        table.stack[-1] = item._replace(about=(paid,), noted=(victim.power, victim.toughness, 1))
        table.put(victim, "graveyard")


def _next_id(table: Table) -> int:
    abilities = [item.id for item in table.stack if item.ability != "spell"]
    return max(abilities) + 1 if abilities else FIRST_ABILITY_ID


def _modes_of(scripts: Scripts, item: StackItem) -> dict[int, Ability | None]:
    return _by_mode(getattr(scripts[item.card], item.ability.replace(_TAP_ABILITY, "tap_ability")))


def stack_triggers(table: Table, scripts: Scripts) -> Dialogue[None]:
    """Put what has triggered on the stack: the active player's first, and each one's by id."""
    table.triggers.sort(
        key=lambda t: (t.controller != table.active.seat, t.card, t.ability, t.about)
    )
    while table.triggers:
        item = table.triggers[0]
        player, modes = table.players[item.controller], _modes_of(scripts, item)
        choices = {mode: _slots(table, player, each) for mode, each in modes.items() if each}
        usable = [n for n, its in choices.items() if its is not None and item.mode in (0, n)]
        mode = max(usable, default=item.mode)
        if len(usable) > 1:
            mode = (yield mode_question(item.controller, item.card, usable)).x
        table.triggers[0] = item = item._replace(mode=mode)
        slots = choices.get(mode)
        if slots:
            move = yield Question("target", item.controller, item.card, targets=slots)
            item = item._replace(targets=move.targets, shares=move.shares)
        if slots is not None:
            table.stack.append(item._replace(id=_next_id(table)))
            table.passes = 0
        del table.triggers[0]


def resolve_top(table: Table, scripts: Scripts) -> Dialogue[None]:
    """Resolve the top of the stack, unless it had targets and none is legal now."""
    item = table.stack.pop()
    card, player = table.cards[item.card], table.players[item.controller]
    if ability := _modes_of(scripts, item).get(item.mode):
        options = _options(table, player, ability.target) if ability.target else ()
        chosen = item.targets[0] if item.targets else ()
        if (legal := [target for target in chosen if target in options]) or not chosen:
            yield from ability.resolve(Resolution(table, item, legal)) or ()
    if item.ability == "spell":
        table.put(card, "battlefield" if card.facts.is_permanent else "graveyard")
        if scripts[card.id].combat_damaged:
            table.effects.append(Effect("triggers", player.id, card.id))
