"""PyTorch's handle on a call."""

from __future__ import annotations

import contextlib
import functools
import math
import threading
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch.futures import Future

from ._errors import error_of
from ._group import Group
from ._header import ANY_RANK
from ._ops import Method
from ._request import Request


class Work(dist.Work):
    def __init__(
        self,
        group: Group,
        requests: Sequence[Request],
        result: list[Tensor],
        source: int | None = None,
    ) -> None:
        """`requests` end in order, and any failure reaches the last. They omit what succeeded."""
        super().__init__()
        self._group = group
        self._requests = requests
        self._result = result
        self._future: Future[list[Tensor]] | None = None
        self._source = source

    def wait(self, timeout: timedelta | None = None) -> bool:
        seconds = timeout.total_seconds() if timeout else math.inf
        for request in self._requests:
            if not self._group.wait(request, seconds):
                message = f"the call has not ended after {seconds:g} s. It is still pending"
                raise error_of("ERR_DIST_TIMEOUT", message)
        if error := self.exception():
            raise error
        if self._future is not None:
            # Its caller may read the future's value next.
            self._future.wait()
        return True

    def is_completed(self) -> bool:
        if not self._requests or self._requests[-1].is_done:
            return True
        self._group.engine.watch(self._requests[-1])
        return False

    def is_success(self) -> bool:
        return self.exception() is None

    def exception(self) -> Exception | None:
        return next((request.error for request in self._requests if request.error), None)

    def result(self) -> list[Tensor]:
        return self._result

    def _source_rank(self) -> int:
        sender = self._requests[0].sender if self._source == ANY_RANK else self._source
        if sender is None:
            raise RuntimeError("only a receive that has ended has a source rank")
        return sender

    source_rank = _source_rank

    def get_future(self) -> Future[list[Tensor]]:
        if _inquiry.is_open:
            _inquiry.answer = self
            return _NO_FUTURE
        if self._future is None:
            self._future = self._make_future()
        return self._future

    def _make_future(self) -> Future[list[Tensor]]:
        ended: Future[Any] = Future()
        if not self._requests:
            ended.set_result(self._result)
            return ended
        # `set_exception` only stores a value, which would crash DDP. A callback's error is real.
        future = ended.then(torch._C.Future.wait)
        last, have_callbacks_run = self._requests[-1], threading.Event()

        def end() -> None:
            if error := self.exception():
                ended.set_exception(error)
            else:
                ended.set_result(self._result)
            have_callbacks_run.set()

        def await_callbacks() -> None:
            self._group.wait(last)
            have_callbacks_run.wait(self._group.timeout_ms / 1000)

        last.callbacks.append(end)
        if last.is_done:
            last.run_callbacks()
        else:
            self._group.engine.watch(last)
        if torch._C._current_graph_task_id() >= 0:
            torch.autograd.Variable._execution_engine.queue_callback(self._wait_in_backward)
            # A hook's callback may make collectives, as PowerSGD's does. They would race with the
            # next bucket's, and the ranks would disagree on the order.
            if last.method not in (Method.SEND, Method.RECV):
                self._group.before_next_collective = await_callbacks
        return future

    def _wait_in_backward(self) -> None:
        """A future makes a RuntimeError of any error. This runs first, and keeps the class."""
        self.wait()


class _Inquiry(threading.local):
    is_open = False
    answer: Work | None = None


_inquiry = _Inquiry()
_NO_FUTURE: Future[list[Tensor]] = Future()


def _unwrap(work: dist.Work) -> Work | None:
    """PyTorch hands its callers a wrapper, through which only `get_future` leads back here."""
    _inquiry.is_open, _inquiry.answer = True, None
    try:
        with contextlib.suppress(RuntimeError):
            work.get_future()
        return _inquiry.answer
    finally:
        _inquiry.is_open, _inquiry.answer = False, None


def _forward(name: str) -> None:
    original: Callable[[dist.Work], Any] = getattr(dist.Work, name)

    @functools.wraps(original)
    def method(work: dist.Work) -> Any:
        own = _unwrap(work) if type(work) is dist.Work else None
        return original(work) if own is None else getattr(own, name)()

    setattr(dist.Work, name, method)


# In PyTorch 2.14 that wrapper answers these itself: never complete, never failed, and no sender.
for _name in ("is_completed", "is_success", "exception", "result", "source_rank", "_source_rank"):
    _forward(_name)
