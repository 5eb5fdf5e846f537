"""A call that did not simply succeed at once."""

import ctypes
import threading
from collections.abc import Callable

from ._errors import error_of
from ._header import CALL, VIEW, Outcome, lib, text_of
from ._ops import FAILURE_CODES
from ._record import Call


class Request:
    """Its group's lock guards it."""

    def __init__(self, call: Call, ticket: int, record: bytes) -> None:
        self.call = call
        """Keeps the tensors, whose memory the engine uses until the call ends."""
        self.ticket = ticket
        self.record = record
        self.handle: int | None = None
        """The `rankwise_request`, if there is one yet and it has not been released."""
        self.in_use = threading.RLock()
        """Held to wait for `handle` or to release it. Take it before the group's lock."""
        self.is_submitted = False
        self.is_done = False
        self.callbacks: list[Callable[[], None]] = []
        self.error: Exception | None = None
        self.sender: int | None = None

    def end(self, engine: int | None) -> None:
        handle, self.handle = self.handle, None
        if handle is not None:
            outcome = Outcome.from_address(handle)
            if outcome.failure:
                failure = outcome.failure.contents
                ranks = failure.ranks[: failure.rank_count]
                self.error = error_of(FAILURE_CODES[failure.code], text_of(failure.message), ranks)
            elif outcome.has_received:
                view = ctypes.string_at(outcome.call + CALL.size, VIEW.size)
                _, _, self.sender, *_ = VIEW.unpack(view)
            lib.rankwise_release(engine, handle)
        self.is_done = True
