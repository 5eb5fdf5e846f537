"""One group on an engine: it submits calls in order, and follows those that are left pending.

A future's callback may make collectives of its own, as PowerSGD's do, on whichever thread ends the
call. Those would race with the program's next collective, and the ranks would disagree on the
order. So a collective is held back until the callbacks of the ones before it have run.
"""

from __future__ import annotations

import ctypes
import itertools
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ._errors import error_of
from ._header import ENDED, INVALID_ARGUMENT, OK, PENDING, Failure, checked, last_error, lib
from ._ops import FAILURE_CODES, Method
from ._record import REASON_LABEL, Call, pack
from ._request import Request

if TYPE_CHECKING:
    from ._engine import Engine

_UNNUMBERED = frozenset({Method.SEND, Method.RECV, Method.CONNECT, Method.CLOSE})
_SLICE_SECONDS = 0.05


class _Thread(threading.local):
    is_in_callback = False


_thread = _Thread()
_tickets = itertools.count(1)


class Group:
    def __init__(self, engine: Engine, id: int, members: Sequence[int], timeout_ms: float) -> None:
        self.engine = engine
        self.id = id
        self.members = members
        self.rank = members.index(engine.rank)
        self.size = len(members)
        self.timeout_ms = timeout_ms
        self.pending: dict[int, Request] = {}
        # Re-entrant, since a signal's handler may close the group.
        self._lock = threading.RLock()
        self._held_have_moved = threading.Condition(self._lock)
        self._submitted = ctypes.c_void_p()
        self._with_callbacks: set[Request] = set()
        self._held: deque[Request] = deque()
        self._why_unusable: str | None = None
        ranks = (ctypes.c_int32 * self.size)(*members)
        checked(lib.rankwise_open(engine.handle, id, ranks, self.size))

    def start(self, call: Call, is_blocking: bool) -> Request | None:
        """Gives nothing if the call has succeeded. Raises a refusal, or a blocking call's error."""
        ticket = next(_tickets)
        takes_turn = call.method not in _UNNUMBERED
        if takes_turn and _thread.is_in_callback:
            # The callback may wait for this call's future, which needs the thread that it runs on.
            takes_turn, is_blocking = False, True
        record = pack(call, self.id, ticket, is_blocking)
        status = None
        try:
            with self._lock:
                if self._why_unusable and call.method != Method.CLOSE:
                    raise error_of("ERR_DIST_CLOSED", self._why_unusable)
                if not (takes_turn and (self._held or self._with_callbacks)):
                    status = lib.rankwise_submit(self.engine.handle, record, self._submitted)
                    if status == OK:
                        return None
                request = self.pending[ticket] = Request(call, ticket, record)
                if status is None:
                    self._held.append(request)
                else:
                    self._note_submission(request, status)
        except BaseException as error:
            # After Ctrl-C the engine may have the tensors' addresses, with nothing to keep them.
            self._abort_for(error)
            raise
        if status not in (None, PENDING):
            self._finish(request)
        if is_blocking or status == INVALID_ARGUMENT:
            self.wait(request)
            if request.error:
                raise request.error
            return None
        return request

    def skip(self, method: Method, refusal: Exception) -> None:
        """Spends a refused collective's number, or the next call could pair with the peers'."""
        with self._lock:
            if self._why_unusable:
                return
            stand_in = self._stand_in(method, refusal)
        self.start(stand_in, is_blocking=False)

    def wait(self, request: Request, seconds: float = math.inf) -> bool:
        """Makes progress until the request is done. False if the time ran out first."""
        deadline = time.monotonic() + seconds
        try:
            while not request.is_done:
                if self._wait_for_slice(request):
                    self._finish(request)
                elif time.monotonic() >= deadline:
                    return False
        except BaseException as error:
            self._abort_for(error)
            raise
        return True

    def call_when_done(self, request: Request, callback: Callable[[], None]) -> bool:
        """False if the request is done already."""
        with self._lock:
            if request.is_done:
                return False
            request.callbacks.append(callback)
            self._note_callback(request)
            self.engine.expect_end(request.ticket)
            return True

    def on_ended(self, ticket: int) -> None:
        # The event may come before `start` has listed the request.
        with self._lock:
            request = self.pending.get(ticket)
        self._finish(request)

    def fail(self, what_happened: str) -> None:
        failure = Failure(
            code=FAILURE_CODES.index("ERR_DIST_ABORTED"),
            message=f"rank {self.engine.rank} {what_happened}".encode(errors="replace"),
            ranks=ctypes.pointer(ctypes.c_int32(self.engine.rank)),
            rank_count=1,
        )
        with self._lock:
            if self.id in self.engine.groups:
                lib.rankwise_fail(self.engine.handle, self.id, failure)

    def close(self) -> None:
        """Waits for the pending calls, but not for receives, which might never be matched."""
        for request in list(self.pending.values()):
            if request.call.method != Method.RECV:
                self.wait(request)
        with self._lock:
            if self._why_unusable:
                return
            self._why_unusable = "the group has been destroyed"
            left = list(self.pending.values())
        if not all(self.wait(request, 0) for request in left):
            self.fail("destroyed the group while a receive was pending")
        for request in left:
            self.wait(request)
        # A failure is left to the calls that meet it. Here it would hide the error being handled.
        timeout_ms = max(self.timeout_ms, self.engine.least_close_timeout_ms)
        if closing := self.start(Call(Method.CLOSE, timeout_ms), is_blocking=False):
            self.wait(closing)
        with self._lock:
            del self.engine.groups[self.id]
        self.engine.stop_if_unused()

    def disown(self) -> None:
        """For a forked child, in which another thread's hold on the lock would never end."""
        self._lock = threading.RLock()
        self._why_unusable = "the group belongs to the process that this one was forked from"
        for request in self.pending.values():
            request.error = error_of("ERR_DIST_CLOSED", self._why_unusable)
            request.is_done = True

    def _stand_in(self, method: Method, refusal: Exception) -> Call:
        reason = f"{method.name.lower()}, refused: {refusal}".encode(errors="replace")
        lib.rankwise_set_label(self.engine.handle, REASON_LABEL, reason, len(reason))
        return Call(Method.SKIPPED, math.inf, label=REASON_LABEL)

    def _note_submission(self, request: Request, status: int) -> None:
        request.is_submitted = True
        self._note_callback(request)
        if status in (ENDED, PENDING):
            request.handle = self._submitted.value
        elif status == INVALID_ARGUMENT:
            refusal = ValueError(last_error())
            request.error = request.call.explain(refusal)
            if request.call.method not in _UNNUMBERED:
                skipped = pack(self._stand_in(request.call.method, refusal), self.id, 0, True)
                if lib.rankwise_submit(self.engine.handle, skipped, self._submitted) == ENDED:
                    lib.rankwise_release(self.engine.handle, self._submitted)
        elif status != OK:
            request.error = error_of("ERR_DIST_BACKEND", last_error())
            self.fail(f"could not make a call: {request.error}")

    def _note_callback(self, request: Request) -> None:
        if request.callbacks and request.is_submitted and request.call.method not in _UNNUMBERED:
            self._with_callbacks.add(request)

    def _wait_for_slice(self, request: Request) -> bool:
        """Whether the request has ended."""
        if not request.is_submitted:
            with self._lock:
                if _thread.is_in_callback:
                    # The callback that holds the request back may be the one that waits for it.
                    self._with_callbacks.clear()
                elif not request.is_submitted:
                    self._held_have_moved.wait(_SLICE_SECONDS)
                ended = self._submit_held()
            self._finish(ended)
            return False
        if not request.in_use.acquire(timeout=_SLICE_SECONDS):
            return False
        try:
            handle = request.handle
            return handle is None or checked(lib.rankwise_wait(self.engine.handle, handle)) == ENDED
        finally:
            request.in_use.release()

    def _finish(self, request: Request | None) -> None:
        """Ends a request that the engine is through with, and submits those that it held back."""
        while request:
            with request.in_use, self._lock:
                if request.is_done:
                    return
                request.end(self.engine.handle)
                del self.pending[request.ticket]
            self.engine.forget_end(request.ticket)
            was_in_callback, _thread.is_in_callback = _thread.is_in_callback, True
            try:
                while request.callbacks:
                    request.callbacks.pop()()
            finally:
                _thread.is_in_callback = was_in_callback
            with self._lock:
                self._with_callbacks.discard(request)
                request = self._submit_held()

    def _submit_held(self) -> Request | None:
        """Stops at one that ends at once, and gives it."""
        while self._held and not self._with_callbacks:
            request = self._held.popleft()
            status = lib.rankwise_submit(self.engine.handle, request.record, self._submitted)
            self._note_submission(request, status)
            self._held_have_moved.notify_all()
            if status != PENDING:
                return request
        return None

    def _abort_for(self, error: BaseException) -> None:
        if not self._why_unusable:
            self.fail(f"was interrupted in a call by {type(error).__name__}")
