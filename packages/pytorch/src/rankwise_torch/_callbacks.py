"""The threads on which futures complete, and so on which their callbacks run."""

import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue

_STALL_SECONDS = 0.05
PAUSE_SECONDS = 0.001
"""Lets another thread go on, where a signal's handler could deadlock on a condition's lock."""


class _Thread(threading.local):
    is_for_callbacks = False


current_thread = _Thread()


class CallbackThreads:
    """One thread runs the tasks in order. Others stand in while it is blocked, as a callback may
    be that waits for a later future."""

    def __init__(self) -> None:
        self._tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._moved_at = 0.0
        self._first = self._start(stays=True)

    def submit(self, task: Callable[[], None]) -> None:
        if self._tasks.empty():
            self._moved_at = time.monotonic()
        self._tasks.put(task)

    def relieve_stall(self) -> None:
        if not self._tasks.empty() and time.monotonic() - self._moved_at > _STALL_SECONDS:
            self._moved_at = time.monotonic()
            self._start(stays=False)

    def stop(self, seconds: float) -> None:
        """Sees that every task starts, and gives the first thread `seconds` to end."""
        while not self._tasks.empty():
            self.relieve_stall()
            time.sleep(PAUSE_SECONDS)
        self._tasks.put(None)
        self._first.join(seconds)

    def _start(self, stays: bool) -> threading.Thread:
        thread = threading.Thread(target=self._run, args=(stays,), name="rankwise", daemon=True)
        thread.start()
        return thread

    def _run(self, stays: bool) -> None:
        current_thread.is_for_callbacks = True
        try:
            while task := self._tasks.get(block=stays):
                self._moved_at = time.monotonic()
                task()
                del task
            # The end is for every thread.
            self._tasks.put(None)
        except Empty:
            pass
