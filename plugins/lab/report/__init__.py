"""Pages that explain decisions, each one file that needs nothing else, and their shared parts.

| Python | Gives the data of | In |
|---|---|---|
| `decisions.decision_data` | `DecisionPanel`, which fills any element | page.panel.js |
| `maps.map_data`, its `level` | `MapView`, which pans and zooms named layers | page.map.js |
| `maps.map_data`, its `overlay` | `DecisionOverlay`, a decision's layers | page.overlay.js |

`pages.build_page` joins these parts with a page's own script. page.inspector.js is the inspector's,
and is the only one that assumes a single decision. `playback` is the page of a recording.
"""
