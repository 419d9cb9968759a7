"""Looking up by name what plugins offer, and the rules for when two use one name."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from outwit.core.errors import InputError, unknown
from outwit.core.interfaces.hooks import PROJECT
from outwit.core.loading.offers import Offer
from outwit.core.loading.plugins import Plugin, normalise


@attrs.frozen
class Catalogue:
    """Everything that a toolkit's plugins handed over, for tools that list or check it.

    Attributes:
        plugins: As `Toolkit.plugins`.
        offers: Each object, as `item`, with its `kind`, `name`, `domain` and `plugin`.
    """

    plugins: Sequence[Plugin]
    offers: Sequence[Offer]

    def of_kind(self, kind: str, domain: str | None = None) -> list[Offer]:
        """The offers of one kind, sorted by domain and name."""
        offers = [o for o in self.offers if o.kind == kind and domain in (None, o.domain)]
        return sorted(offers, key=lambda offer: (offer.domain or "", offer.name))

    def matches(
        self, kind: str, reference: str, domain: str | None = None, home: str | None = None
    ) -> list[Offer]:
        """What `name` or `package:name` means: one offer, none, or several if it is ambiguous.

        A bare name is looked up first in `home`, the package whose preset is asking; then in
        third parties, so that a new built-in never breaks a plugin; and last in outwit.
        """
        package, _, name = reference.rpartition(":")
        named = [
            offer
            for offer in self.offers
            if offer.name == name and offer.kind == kind and domain in (None, offer.domain)
        ]
        if package:
            return [o for o in named if o.plugin.package == normalise(package)] or [
                o for o in named if o.plugin.name == package
            ]
        return (
            [offer for offer in named if offer.plugin.package == home]
            or [offer for offer in named if offer.plugin.package != PROJECT]
            or named
        )

    def find(
        self, kind: str, reference: str, domain: str | None = None, home: str | None = None
    ) -> Offer:
        """The one offer that a reference means."""
        # A component of several domains is offered once for each, which is no ambiguity.
        found = self.matches(kind, reference, domain, home)
        if domain is None:
            found = list({(id(offer.plugin), id(offer.item)): offer for offer in found}.values())
        what = "shape" if kind == "curves" else kind.removesuffix("s").replace("_", " ")
        if len(found) > 1:
            by_package = len({offer.plugin.package for offer in found}) == len(found)
            picks = [f"{o.plugin.package if by_package else o.plugin.name}:{o.name}" for o in found]
            raise InputError(f"the {what} {reference!r} is ambiguous: write {' or '.join(picks)}")
        if not found:
            offers = self.of_kind(kind, domain)
            names = [f"{o.plugin.package}:{o.name}" if ":" in reference else o.name for o in offers]
            kinds = [o.kind for o in self.offers if o.name == reference and o.kind != kind]
            aside = f" ({reference!r} is one of the {kinds[0].replace('_', ' ')})" if kinds else ""
            raise InputError(unknown(what, reference, names) + aside + self.missing_plugins())
        return found[0]

    def missing_plugins(self) -> str:
        """The end of an error message, which names any plugins that are not loaded."""
        absent = [
            f"plugin {plugin.name!r} of {plugin.package} "
            + (f"failed to load: {plugin.error}" if plugin.error else "is disabled")
            for plugin in self.plugins
            if plugin.error or plugin.disabled
        ]
        return f" (it may be missing because {'; or '.join(absent)})" if absent else ""
