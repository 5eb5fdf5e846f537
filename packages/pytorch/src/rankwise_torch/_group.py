"""One group on an engine: it submits calls, waits for them, and closes.

A signal's handler may run between any two lines here, and may use the group or destroy it. So the
locks are re-entrant, and a pending request is released only by the engine's own thread.
"""

from __future__ import annotations

import ctypes
import itertools
import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ._callbacks import PAUSE_SECONDS
from ._errors import error_of
from ._header import ENDED, INVALID_ARGUMENT, OK, PENDING, Failure, checked, last_error, lib
from ._ops import FAILURE_CODES, Method
from ._record import REASON_LABEL, Call, pack
from ._request import Request

if TYPE_CHECKING:
    from ._engine import Engine

_tickets = itertools.count(1)


class Group:
    def __init__(self, engine: Engine, id: int, members: Sequence[int], timeout_ms: float) -> None:
        self.engine = engine
        self.id = id
        self.members = members
        self.rank = members.index(engine.rank)
        self.size = len(members)
        self.timeout_ms = timeout_ms
        self.before_next_collective: Callable[[], None] | None = None
        self.lock = threading.RLock()
        """Held from a call's submission until its request is listed."""
        self._why_unusable: str | None = None
        ranks = (ctypes.c_int32 * self.size)(*members)
        checked(lib.rankwise_open(engine.handle, id, ranks, self.size))

    def start(self, call: Call, is_blocking: bool) -> Request | None:
        """Gives nothing if the call has succeeded. Raises a refusal, or a blocking call's error."""
        ticket, handle = next(_tickets), ctypes.c_void_p()
        record = pack(call, self.id, ticket, is_blocking)
        try:
            with self.lock:
                if self._why_unusable and call.method != Method.CLOSE:
                    raise error_of("ERR_DIST_CLOSED", self._why_unusable)
                status = lib.rankwise_submit(self.engine.handle, record, handle)
                if status == OK:
                    return None
                request = Request(self.id, call, handle.value)
                if status == PENDING:
                    self.engine.requests[ticket] = request
                elif status == ENDED:
                    request.read_outcome()
                    request.handle = None
                    lib.rankwise_release(self.engine.handle, handle)
        except BaseException as error:
            # After Ctrl-C the engine may have the tensors' addresses, with nothing to keep them.
            self._abort_for(error)
            raise
        if status == INVALID_ARGUMENT:
            raise ValueError(last_error())
        checked(status)
        if not is_blocking:
            return request
        self.wait(request)
        if request.error:
            raise request.error
        return None

    def skip(self, method: Method, refusal: Exception) -> None:
        """Spends a refused collective's number, or the next call could pair with the peers'."""
        reason = f"{method.name.lower()}, refused: {refusal}".encode(errors="replace")
        with self.lock:
            if not self._why_unusable:
                lib.rankwise_set_label(self.engine.handle, REASON_LABEL, reason, len(reason))
                self.start(Call(Method.SKIPPED, math.inf, label=REASON_LABEL), is_blocking=False)

    def wait(self, request: Request, seconds: float = math.inf) -> bool:
        """Makes progress until the request is done. False if the time ran out first."""
        deadline = time.monotonic() + seconds
        request.waiters.add(threading.get_ident())
        try:
            while not request.is_done:
                with request.in_use:
                    if request.is_done:
                        break
                    if checked(lib.rankwise_wait(self.engine.handle, request.handle)) == ENDED:
                        request.read_outcome()
                if time.monotonic() >= deadline:
                    break
                if len(request.waiters) > 1:
                    time.sleep(PAUSE_SECONDS)  # The lock is not fair to the other waiters.
        except BaseException as error:
            self._abort_for(error)
            raise
        return request.is_done

    def fail(self, what_happened: str) -> None:
        failure = Failure(
            code=FAILURE_CODES.index("ERR_DIST_ABORTED"),
            message=f"rank {self.engine.rank} {what_happened}".encode(errors="replace"),
            ranks=ctypes.pointer(ctypes.c_int32(self.engine.rank)),
            rank_count=1,
        )
        with self.lock:
            if self.id in self.engine.groups:
                lib.rankwise_fail(self.engine.handle, self.id, failure)

    def is_idle(self) -> bool:
        return all(self.wait(request, 0) for request in self._requests().values())

    def close(self, awaits_callbacks: bool = False) -> None:
        # The callbacks may make calls, so the group is still usable here.
        self._drain(awaits_callbacks)
        with self.lock:
            if self._why_unusable:
                return
            self._why_unusable = "the group has been destroyed"
        self._drain(awaits_callbacks)
        # A failure is left to the calls that meet it. Here it would hide the error being handled.
        timeout_ms = max(self.timeout_ms, self.engine.least_close_timeout_ms)
        if closing := self.start(Call(Method.CLOSE, timeout_ms), is_blocking=False):
            self.wait(closing)
        with self.lock:
            del self.engine.groups[self.id]
        if not self.engine.groups:
            self.engine.stop()

    def disown(self) -> None:
        """For a forked child, in which another thread's hold on the lock would never end."""
        self.lock = threading.RLock()
        self.before_next_collective = None
        self._why_unusable = "the group belongs to the process that this one was forked from"
        for request in self._requests().values():
            if not request.is_done:
                request.error = error_of("ERR_DIST_CLOSED", self._why_unusable)
                request.is_done = True

    def _requests(self) -> dict[int, Request]:
        listed = self.engine.requests.copy().items()
        return {ticket: request for ticket, request in listed if request.group == self.id}

    def _drain(self, awaits_callbacks: bool) -> None:
        """Waits for the pending calls, but not for receives, which might never be matched."""
        requests = self._requests()
        for request in requests.values():
            if request.method != Method.RECV:
                self.wait(request)
        if not all(self.wait(request, 0) for request in requests.values()):
            self.fail("destroyed the group while a receive was pending")
        for request in requests.values():
            self.wait(request)
        if awaits_callbacks:
            self.engine.await_callbacks(requests, self.timeout_ms / 1000)

    def _abort_for(self, error: BaseException) -> None:
        if not self._why_unusable:
            self.fail(f"was interrupted in a call by {type(error).__name__}")
