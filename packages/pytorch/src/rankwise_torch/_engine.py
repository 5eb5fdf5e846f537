"""One native engine: its groups, the thread that takes its events, and its end."""

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import os
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from multiprocessing.util import Finalize
from queue import Empty, SimpleQueue

from . import _header
from ._callbacks import PAUSE_SECONDS, CallbackThreads, current_thread
from ._errors import error_of
from ._group import Group
from ._header import EVENT_ENDED, OK, Config, Event, checked, lib
from ._record import ANY_LABEL
from ._request import Request

_IDLE_SECONDS = 0.1
# A thread may be in a callback that is slow, or need a lock that a signal found held.
_JOIN_SECONDS = 1
_running: set[Engine] = set()


class Engine:
    def __init__(self, address: str, rank: int) -> None:
        handle, port = ctypes.c_void_p(), ctypes.c_uint16()
        checked(lib.rankwise_listen(address.encode(), handle, port))
        self.handle = handle.value
        self.port = port.value
        self.rank = rank
        self.groups: dict[int, Group] = {}
        self.requests: dict[int, Request] = {}
        """Those that were left pending, by ticket, until their callbacks have run."""
        self.least_close_timeout_ms = 0.0
        self._times_made: Counter[str] = Counter()
        self._watched: set[Request] = set()
        # Unlike an Event, this is safe from signals.
        self._wake_ups: SimpleQueue[None] = SimpleQueue()
        self._is_stopping = False
        self._in_use = threading.Lock()
        """Held by the poller while it is in the engine, so that `stop` does not free that."""
        self._poller = threading.Thread(target=self._serve, name="rankwise", daemon=True)
        # atexit would not run in the processes that multiprocessing forks.
        self._at_exit = Finalize(None, self._leave, exitpriority=0)
        _running.add(self)

    def start(self, config: Config, timeout_ms: float) -> Group:
        """Gives the world."""
        checked(lib.rankwise_start(self.handle, config))
        checked(lib.rankwise_set_label(self.handle, ANY_LABEL, _header.ANY_LABEL, 1))
        # A frozen rank that holds a close up should be found lost, and not late.
        self.least_close_timeout_ms = 2 * config.heartbeat_timeout_ms
        self._poller.start()
        return self._open(0, range(config.world_size), timeout_ms)

    def new_group(self, members: Sequence[int], timeout_ms: float) -> Group:
        """Its id is the one that `world.newGroup(members)` gives on a Node rank."""
        listed = ",".join(map(str, members))
        self._times_made[listed] += 1
        digest = hashlib.sha256(f"0/time {self._times_made[listed]}: {listed}".encode()).digest()
        return self._open(int.from_bytes(digest[:8], "little"), members, timeout_ms)

    def watch(self, request: Request) -> None:
        """Has the request's end noticed at once, though nobody waits for it."""
        self._watched.add(request)
        if request.handle is None:
            self._watched.discard(request)
        else:
            self._wake_poller()

    def await_callbacks(self, tickets: Iterable[int], seconds: float) -> None:
        """For requests that are done."""
        deadline = time.monotonic() + seconds
        self._wake_poller()
        for ticket in tickets:
            while ticket in self.requests and not self._is_stopping and time.monotonic() < deadline:
                time.sleep(PAUSE_SECONDS)

    def stop(self) -> None:
        self._stop_poller()
        with self._in_use:
            handle, self.handle = self.handle, None
        lib.rankwise_destroy(handle)
        self._at_exit.cancel()
        _running.discard(self)

    def _open(self, id: int, members: Sequence[int], timeout_ms: float) -> Group:
        self.groups[id] = Group(self, id, members, timeout_ms)
        return self.groups[id]

    def _serve(self) -> None:
        callbacks, event, is_last = CallbackThreads(), Event(), False
        while not is_last:
            is_last = self._is_stopping
            while self._poll(event):
                if event.kind == EVENT_ENDED:
                    self._reap(event, callbacks)
            callbacks.relieve_stall()
            if not self._is_stopping:
                self._sleep()
        self._complete_remaining(callbacks)
        callbacks.stop(_JOIN_SECONDS)

    def _poll(self, event: Event) -> bool:
        with self._in_use:
            return bool(lib.rankwise_poll(self.handle, event) == OK)

    def _sleep(self) -> None:
        if self._watched:
            with self._in_use:
                lib.rankwise_wait_for_event(self.handle)
            return
        # Callers wait for their own calls, and to wake for each would take the GIL from them.
        with contextlib.suppress(Empty):
            self._wake_ups.get(timeout=_IDLE_SECONDS)

    def _reap(self, event: Event, callbacks: CallbackThreads) -> None:
        if event.user not in self.requests and (group := self.groups.get(event.group)):
            with group.lock:
                pass  # Its caller has now listed it, unless it was interrupted.
        if request := self.requests.get(event.user):
            with request.in_use:
                request.read_outcome()
                request.handle = None
            self._watched.discard(request)
            if request.callbacks:
                callbacks.submit(partial(self._complete, event.user))
            else:
                del self.requests[event.user]
        with self._in_use:
            lib.rankwise_release(self.handle, event.request)

    def _complete(self, ticket: int) -> None:
        self.requests[ticket].run_callbacks()
        del self.requests[ticket]

    def _complete_remaining(self, callbacks: CallbackThreads) -> None:
        """No more events are taken, and a future that never completed would hang its waiter."""
        for request in list(self.requests.values()):
            if request.callbacks:
                if not request.is_done:
                    request.error = error_of("ERR_DIST_CLOSED", "the process exited in this call")
                callbacks.submit(request.run_callbacks)

    def _wake_poller(self) -> None:
        if self._wake_ups.empty():
            self._wake_ups.put(None)

    def _stop_poller(self) -> None:
        self._is_stopping = True
        self._wake_poller()
        if self._poller.is_alive() and not current_thread.is_for_callbacks:
            self._poller.join(_JOIN_SECONDS)

    def _leave(self) -> None:
        """For a process that ends with groups open."""
        groups = list(self.groups.values())
        if all(group.is_idle() for group in groups):
            for group in reversed(groups):
                group.close()
            return
        # The calls might never end. The engine uses their tensors until the process has gone.
        self._stop_poller()
        lib.rankwise_announce_exit(self.handle)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))


def _disown_all() -> None:
    while _running:
        engine = _running.pop()
        engine.handle = None
        for group in engine.groups.values():
            group.disown()
        engine.requests = {}


os.register_at_fork(after_in_child=_disown_all)
