"""A world's recent past, and the data of the page that plays it back.

`recorder.py` is the system. It keeps events in a `log`, the bodies and beliefs as `samples`, and
all else that changes as `history`. `minds`, `trees` and `targets` follow what agents are up to, and
`wording` puts things into words.
`export` and `columns` turn that `tape` into the `Timeline` that a `Reporter` takes.
"""

from outwit.plugins.cover.recording.log import Event
from outwit.plugins.cover.recording.recorder import Recording

__all__ = ["Event", "Recording"]
