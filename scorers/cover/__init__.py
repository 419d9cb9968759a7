"""The built-in cover scorers."""

import outwit
from outwit.scorers.cover.distance import Distance
from outwit.scorers.cover.route import PathSafety, Reachability
from outwit.scorers.cover.sight import Hidden, Visibility


@outwit.hookimpl
def outwit_scorers() -> list[type[outwit.Scorer]]:
    return [Distance, Hidden, PathSafety, Reachability, Visibility]
