"""A call that did not simply succeed at once."""

import ctypes
import threading
from collections.abc import Callable

from ._errors import error_of
from ._header import CALL, VIEW, Outcome, text_of
from ._ops import FAILURE_CODES
from ._record import Call


class Request:
    def __init__(self, group: int, call: Call, handle: int | None) -> None:
        self.group = group
        self.method = call.method
        # The engine uses this memory until the call ends, even if a tensor is given other memory.
        self._storages = [tensor.untyped_storage() for tensor in call.tensors]
        self.handle = handle
        """The `rankwise_request`, until it is released."""
        self.in_use = threading.RLock()
        """Held to use `handle`."""
        self.waiters: set[int] = set()
        """The threads that have waited for it."""
        self.is_done = False
        self.error: Exception | None = None
        self.sender: int | None = None
        self.callbacks: list[Callable[[], None]] = []

    def read_outcome(self) -> None:
        """For a call that the engine has ended."""
        if self.is_done or self.handle is None:
            return
        outcome = Outcome.from_address(self.handle)
        if outcome.failure:
            failure = outcome.failure.contents
            ranks = failure.ranks[: failure.rank_count]
            self.error = error_of(FAILURE_CODES[failure.code], text_of(failure.message), ranks)
        elif outcome.has_received:
            view = ctypes.string_at(outcome.call + CALL.size, VIEW.size)
            _, _, self.sender, *_ = VIEW.unpack(view)
        self._storages = []
        self.is_done = True

    def run_callbacks(self) -> None:
        """Two threads may call it, and each callback runs once."""
        while True:
            try:
                callback = self.callbacks.pop()
            except IndexError:
                return
            callback()
