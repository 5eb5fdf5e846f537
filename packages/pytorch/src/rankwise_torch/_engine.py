"""One native engine: its groups, the thread that completes their futures, and its end."""

from __future__ import annotations

import ctypes
import hashlib
import os
import threading
from collections import Counter
from collections.abc import Sequence
from multiprocessing.util import Finalize

from . import _header
from ._group import Group
from ._header import EVENT_ENDED, OK, Config, Event, checked, lib
from ._record import ANY_LABEL

_IDLE_SECONDS = 0.1
_running: set[Engine] = set()


class Engine:
    def __init__(self, address: str, rank: int) -> None:
        handle, port = ctypes.c_void_p(), ctypes.c_uint16()
        checked(lib.rankwise_listen(address.encode(), handle, port))
        self.handle = handle.value
        self.port = port.value
        self.rank = rank
        self.groups: dict[int, Group] = {}
        self.least_close_timeout_ms = 0.0
        self._times_made: Counter[str] = Counter()
        self._awaited: set[int] = set()
        self._is_needed = threading.Event()
        self._is_stopping = False
        # `stop` takes both, so that no thread is in the engine for an event when it is freed.
        self._polling, self._sleeping = threading.RLock(), threading.Lock()
        self._completer = threading.Thread(target=self._complete, name="rankwise", daemon=True)
        # atexit would not run in the processes that multiprocessing forks.
        self._at_exit = Finalize(None, self._leave, exitpriority=0)
        _running.add(self)

    def start(self, config: Config, timeout_ms: float) -> Group:
        """Gives the world."""
        checked(lib.rankwise_start(self.handle, config))
        checked(lib.rankwise_set_label(self.handle, ANY_LABEL, _header.ANY_LABEL, 1))
        # A frozen rank that holds a close up should be found lost, and not late.
        self.least_close_timeout_ms = 2 * config.heartbeat_timeout_ms
        self._completer.start()
        return self._open(0, range(config.world_size), timeout_ms)

    def new_group(self, members: Sequence[int], timeout_ms: float) -> Group:
        """Its id is the one that `world.newGroup(members)` gives on a Node rank."""
        listed = ",".join(map(str, members))
        self._times_made[listed] += 1
        digest = hashlib.sha256(f"0/time {self._times_made[listed]}: {listed}".encode()).digest()
        return self._open(int.from_bytes(digest[:8], "little"), members, timeout_ms)

    def expect_end(self, ticket: int) -> None:
        """Has the call finished as soon as it ends, though nobody waits for it."""
        self._awaited.add(ticket)
        self._is_needed.set()

    def forget_end(self, ticket: int) -> None:
        self._awaited.discard(ticket)

    def poll(self) -> None:
        """Finishes the calls that have ended."""
        event = Event()
        while True:
            with self._polling:
                if lib.rankwise_poll(self.handle, event) != OK:
                    return
            if event.kind == EVENT_ENDED and (group := self.groups.get(event.group)):
                group.on_ended(event.user)

    def stop_if_unused(self) -> None:
        if not self.groups:
            self.stop()

    def stop(self) -> None:
        self._stop_completer()
        with self._sleeping, self._polling:
            handle, self.handle = self.handle, None
        lib.rankwise_destroy(handle)
        self._at_exit.cancel()
        _running.discard(self)

    def _open(self, id: int, members: Sequence[int], timeout_ms: float) -> Group:
        self.groups[id] = Group(self, id, members, timeout_ms)
        return self.groups[id]

    def _complete(self) -> None:
        # Without futures it only clears up now and then: a caller that waits needs the GIL more.
        while not self._is_stopping:
            if self._awaited:
                with self._sleeping:
                    lib.rankwise_wait_for_event(self.handle)
            else:
                self._is_needed.wait(_IDLE_SECONDS)
                self._is_needed.clear()
            self.poll()

    def _stop_completer(self) -> None:
        self._is_stopping = True
        self._is_needed.set()
        if self._completer.is_alive() and self._completer is not threading.current_thread():
            # It may be in a callback that is slow, or need a lock that a signal found held.
            self._completer.join(1)

    def _leave(self) -> None:
        """For a process that ends with groups open."""
        self.poll()
        groups = list(self.groups.values())
        if not any(group.pending for group in groups):
            for group in reversed(groups):
                group.close()
            return
        # The calls might never end. The engine uses their tensors until the process has gone.
        self._stop_completer()
        lib.rankwise_announce_exit(self.handle)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))


def _disown_all() -> None:
    while _running:
        engine = _running.pop()
        engine.handle, engine._polling = None, threading.RLock()
        for group in engine.groups.values():
            group.disown()


os.register_at_fork(after_in_child=_disown_all)
