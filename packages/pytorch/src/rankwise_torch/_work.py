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
from ._request import Request


class Work(dist.Work):
    def __init__(
        self,
        group: Group,
        requests: Sequence[Request],
        result: list[Tensor],
        source: int | None = None,
    ) -> None:
        """`requests` end in order. Those that succeeded at once are left out."""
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
        if self._future is not None:
            # Another thread may have ended the call, and be about to complete the future.
            with contextlib.suppress(RuntimeError):
                self._future.wait()
        if error := self.exception():
            raise error
        return True

    def is_completed(self) -> bool:
        self._group.engine.poll()
        return all(request.is_done for request in self._requests)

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
        if not self._requests:
            done: Future[list[Tensor]] = Future()
            done.set_result(self._result)
            return done
        # `set_exception` only stores a value, which would crash DDP. A callback's error is real.
        ended: Future[None] = Future()
        future = ended.then(self._outcome)
        end = functools.partial(ended.set_result, None)
        if not self._group.call_when_done(self._requests[-1], end):
            end()
        if torch._C._current_graph_task_id() >= 0:
            torch.autograd.Variable._execution_engine.queue_callback(self._wait_in_backward)
        return future

    def _wait_in_backward(self) -> None:
        """A future makes a RuntimeError of any error. This runs first, and keeps the class."""
        self.wait()

    def _outcome(self, _: Future[None]) -> list[Tensor]:
        for request in self._requests:
            self._group.wait(request)
        if error := self.exception():
            raise error
        return self._result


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
