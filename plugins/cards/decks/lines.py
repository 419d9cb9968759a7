"""One card's line in a text deck list, such as "4x Hill Giant (POR) 133 *F* [Creature]"."""

from __future__ import annotations

import re
from typing import NamedTuple

from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.decks.sections import Section, section_named

_LONGEST = 400
_START = re.compile(
    r"(?P<sideboard>(?:SB|sideboard) ?: ?|SB (?=[0-9]))?"
    r"(?:(?P<copies>[0-9]{1,9})(?: ?[x\u00d7])?[ ,;]+)?"
    r"(?:\[[^\]]*\] ?(?=\w))?",  # the set, in Magic Workstation, XMage and Deckstats
    re.IGNORECASE,
)
_COPIES_AT_END = re.compile(r" [x\u00d7] ?([0-9]{1,9})$", re.IGNORECASE)
_ANNOTATIONS = re.compile(
    r"""(?:\ ?(?:
        \([^)]*\) (?:\ [^\s(\[*^<\#]+)?+  # (POR) 133: the set and the collector number
      | \[[^\]]*\]                        # [POR] in MTGGoldfish, [Creature] in Archidekt
      | <[^>]*>                           # <showcase> in MTGGoldfish
      | \*[^*]*\*                         # *F* for foil, *CMDR*
      | \^[^^]*\^                         # ^Have,#37d67a^ in Archidekt
      | \+?\|.*+ | \+                     # |POR|1, and + for foil, in Forge
      | (?:\#|//).*+                      # Moxfield's tags, or a comment
    ))*+$""",
    re.VERBOSE,
)


class CardLine(NamedTuple):
    """The parts of a line.

    Attributes:
        copies: None if the line has no count.
        annotations: All that follows the name.
        section: The section that the line itself names, which overrides any heading.
    """

    copies: int | None
    name: str
    annotations: str
    section: Section | None


def split_line(line: str, pool: CardPool) -> CardLine:
    """Split a line whose words are one space apart. The name need not be a known card's."""
    start = _START.match(line := line[:_LONGEST])
    assert start is not None
    copies, rest = start["copies"], line[start.end() :]
    if not copies and (end := _COPIES_AT_END.search(rest)):
        copies, rest = end[1], rest[: end.start()]
    # A name may itself hold "(" or "//", so take the longest that is a card, or else the shortest.
    cuts = [cut for cut in range(1, len(rest) + 1) if _ANNOTATIONS.match(rest, cut)] or [0]
    cut = next((cut for cut in reversed(cuts) if pool.get(rest[:cut])), cuts[0])
    section = Section.SIDEBOARD if start["sideboard"] else _section_in(rest[cut:])
    return CardLine(int(copies) if copies else None, rest[:cut].strip(), rest[cut:], section)


def _section_in(annotations: str) -> Section | None:
    # Of Archidekt's categories, [First,Second], the first says where the card is.
    for tag in re.findall(r"(?:[(\[*#]|//)([^,()\[\]*#]+)", annotations):
        if (section := section_named(tag)) not in (None, Section.METADATA):
            return section
        if "{nodeck}" in tag.lower():
            return Section.MAYBEBOARD
    return None
