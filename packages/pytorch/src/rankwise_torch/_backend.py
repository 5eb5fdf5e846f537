"""c10d's backend interface: each of its methods as a call of the engine."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import chain, groupby
from typing import Any

import torch
from torch import Tensor
from torch._C._distributed_c10d import Backend, Store

from ._callbacks import current_thread
from ._group import Group
from ._header import ANY_RANK
from ._ops import Method, Op
from ._record import Call
from ._request import Request
from ._views import can_reduce, views_of
from ._work import Work

# Each method has an options class of its own, and they share no base.
Opts = Any
Tensors = list[Tensor]

_LINEAR_OPS = (Op.SUM, Op.AVG, Op.PREMUL_SUM)
_IN_PLACE = (Method.ALL_REDUCE, Method.ALL_REDUCE_COALESCED, Method.REDUCE)
_REDUCING = frozenset({*_IN_PLACE, Method.REDUCE_SCATTER, Method.REDUCE_SCATTER_SINGLE})
_UNSET = timedelta(milliseconds=-1)

_open: set[RankwiseBackend] = set()
"""Under TORCH_DISTRIBUTED_DEBUG=DETAIL, PyTorch keeps only a backend's C++ half."""


def milliseconds(timeout: timedelta) -> float:
    """The engine takes no timeout of 0."""
    return max(timeout.total_seconds() * 1000, 1)


class RankwiseBackend(Backend):
    # PyTorch 2.14 recurses until it crashes on any of these that a subclass leaves out.
    supports_coalescing = supports_splitting = supports_shrinking = property(lambda _: False)
    supports_time_estimate = supports_reconfigure = supports_window = property(lambda _: False)

    def __init__(self, group: Group) -> None:
        super().__init__(group.rank, group.size)
        self._group = group
        self._collectives = 0
        _open.add(self)

    def getBackendName(self) -> str:
        return "rankwise"

    @property
    def options(self) -> Backend.Options:
        return Backend.Options("rankwise", timedelta(milliseconds=self._group.timeout_ms))

    def set_timeout(self, timeout: timedelta) -> None:
        self._group.timeout_ms = milliseconds(timeout)

    def _get_sequence_number_for_group(self) -> int:
        return self._collectives

    def split(self, store: Store, ranks: list[int], options: Backend.Options) -> RankwiseBackend:
        """For `split_group`, which DeviceMesh uses when a GPU's backend is beside this one."""
        group = self._group
        if group.rank not in ranks:
            raise NotImplementedError("rankwise: a split must put every rank in a group")
        members = [group.members[rank] for rank in ranks]
        return RankwiseBackend(group.engine.new_group(members, milliseconds(options._timeout)))

    def shutdown(self) -> None:
        self._group.close(awaits_callbacks=not _is_reentrant())
        _open.discard(self)

    def abort(self) -> None:
        self._group.fail("aborted the group")
        self._group.close()
        _open.discard(self)

    def allreduce(self, tensors: Tensors, opts: Opts) -> Work | None:
        if tensors and tensors[0].is_sparse:
            return self._allreduce_sparse(tensors[0], opts)
        return self._work(opts, tensors, self._start(Method.ALL_REDUCE, opts, (), tensors))

    def allreduce_coalesced(self, tensors: Tensors, opts: Opts) -> Work | None:
        runs = [list(run) for _, run in groupby(tensors, lambda tensor: tensor.dtype)]
        calls = [self._start(Method.ALL_REDUCE_COALESCED, opts, (), run) for run in runs]
        return self._work(opts, tensors, *calls)

    def reduce(self, tensors: Tensors, opts: Opts) -> Work | None:
        read, written = ([], tensors) if opts.rootRank == self._group.rank else (tensors, [])
        call = self._start(Method.REDUCE, opts, read, written, root=opts.rootRank)
        return self._work(opts, tensors, call)

    def broadcast(self, tensors: Tensors, opts: Opts) -> Work | None:
        root = opts.rootRank
        read, written = (tensors, []) if root == self._group.rank else ([], tensors)
        return self._work(opts, tensors, self._start(Method.BROADCAST, opts, read, written, root))

    def allgather(self, outputs: list[Tensors], inputs: Tensors, opts: Opts) -> Work | None:
        blocks = [*chain(*outputs)]
        call = self._start(Method.ALL_GATHER, opts, inputs, blocks, lists=outputs)
        return self._work(opts, blocks, call)

    def allgather_coalesced(
        self, outputs: list[Tensors], inputs: Tensors, opts: Opts
    ) -> Work | None:
        columns = [list(column) for column in zip(*outputs, strict=True)]
        calls = [
            self._start(Method.ALL_GATHER, opts, [input], column, lists=[column])
            for column, input in zip(columns, inputs, strict=True)
        ]
        return self._work(opts, [*chain(*outputs)], *calls)

    def all_gather_single(self, output: Tensor, input: Tensor, opts: Opts) -> Work | None:
        return self.all_gather_single_coalesced([output], [input], opts)

    def all_gather_single_coalesced(
        self, outputs: Tensors, inputs: Tensors, opts: Opts
    ) -> Work | None:
        calls = [
            self._start(Method.ALL_GATHER_SINGLE, opts, [input], [output])
            for output, input in zip(outputs, inputs, strict=True)
        ]
        return self._work(opts, outputs, *calls)

    def gather(self, outputs: list[Tensors], inputs: Tensors, opts: Opts) -> Work | None:
        blocks = [*chain(*outputs)]
        call = self._start(Method.GATHER, opts, inputs, blocks, opts.rootRank, lists=outputs)
        return self._work(opts, blocks, call)

    def scatter(self, outputs: Tensors, inputs: list[Tensors], opts: Opts) -> Work | None:
        blocks = [*chain(*inputs)]
        call = self._start(Method.SCATTER, opts, blocks, outputs, opts.rootRank, lists=inputs)
        return self._work(opts, outputs, call)

    def reduce_scatter(self, outputs: Tensors, inputs: list[Tensors], opts: Opts) -> Work | None:
        call = self._start(Method.REDUCE_SCATTER, opts, [*chain(*inputs)], outputs, lists=inputs)
        return self._work(opts, outputs, call)

    def reduce_scatter_single(self, output: Tensor, input: Tensor, opts: Opts) -> Work | None:
        return self.reduce_scatter_single_coalesced([output], [input], opts)

    def reduce_scatter_single_coalesced(
        self, outputs: Tensors, inputs: Tensors, opts: Opts
    ) -> Work | None:
        calls = [
            self._start(Method.REDUCE_SCATTER_SINGLE, opts, [input], [output])
            for output, input in zip(outputs, inputs, strict=True)
        ]
        return self._work(opts, outputs, *calls)

    def alltoall(self, outputs: Tensors, inputs: Tensors, opts: Opts) -> Work | None:
        call = self._start(Method.ALL_TO_ALL, opts, inputs, outputs, lists=[inputs, outputs])
        return self._work(opts, outputs, call)

    def all_to_all_single(
        self,
        output: Tensor,
        input: Tensor,
        output_rows: list[int],
        input_rows: list[int],
        opts: Opts,
    ) -> Work | None:
        size = self._group.size
        splits = [
            rows or [len(tensor) // size if tensor.dim() else 0] * size
            for rows, tensor in ((input_rows, input), (output_rows, output))
        ]
        call = self._start(Method.ALL_TO_ALL_SINGLE, opts, [input], [output], splits=splits)
        return self._work(opts, [output], call)

    def barrier(self, opts: Opts) -> Work | None:
        return self._work(opts, [], self._start(Method.BARRIER, opts, (), ()))

    def monitored_barrier(self, opts: Opts, wait_all_ranks: bool) -> None:
        """Any call that times out names all the ranks that held it up."""
        opts.asyncOp = False
        self.barrier(opts)

    def send(self, tensors: Tensors, to: int, tag: int) -> Work:
        return self._transfer(Method.SEND, tensors, to, tag)

    def recv(self, tensors: Tensors, source: int, tag: int) -> Work:
        if source == ANY_RANK:
            raise ValueError(
                f"rankwise: cannot receive from rank {source}. For any rank, name none"
            )
        return self._transfer(Method.RECV, tensors, source, tag)

    def recv_anysource(self, tensors: Tensors, tag: int) -> Work:
        return self._transfer(Method.RECV, tensors, ANY_RANK, tag)

    def _work(self, opts: Opts, result: Tensors, *requests: Request | None) -> Work | None:
        return Work(self._group, [*filter(None, requests)], result) if opts.asyncOp else None

    def _start(
        self,
        method: Method,
        opts: Opts,
        read: Sequence[Tensor],
        written: Sequence[Tensor],
        root: int = 0,
        lists: Iterable[Sequence[object]] = (),
        splits: Sequence[Sequence[int]] = (),
    ) -> Request | None:
        """`lists` are the arguments that must have an entry for each rank."""
        group, timeout, tensors = self._group, opts.timeout, (*read, *written)
        timeout_ms = group.timeout_ms if timeout == _UNSET else milliseconds(timeout)
        input_count = len(tensors if method in _IN_PLACE else read)
        call = Call(method, timeout_ms, tensors, input_count, root)
        # A callback may wait for this call's future, which needs the thread that it runs on.
        is_blocking = current_thread.is_for_callbacks
        if group.before_next_collective and not is_blocking:
            step, group.before_next_collective = group.before_next_collective, None
            step()
        self._collectives += 1
        try:
            for each in (*lists, *splits):
                if len(each) != group.size:
                    raise ValueError(f"a list has {len(each)} entries for {group.size} ranks")
            if not 0 <= root < group.size:
                raise ValueError(f"the root is {root}, in a group of {group.size}")
            own = group.rank if method == Method.ALL_GATHER_SINGLE else None
            call.views, call.dtype = views_of(read, written, own_block=own, splits=splits)
            if method in _REDUCING:
                _set_op(call, opts.reduceOp)
            return group.start(call, is_blocking or not opts.asyncOp)
        except (ValueError, NotImplementedError) as refusal:
            group.skip(method, refusal)
            raise call.explain(refusal) from None

    def _transfer(self, method: Method, tensors: Tensors, peer: int, tag: int) -> Work:
        call = Call(method, self._group.timeout_ms, tensors)
        read, written = (tensors, []) if method == Method.SEND else ([], tensors)
        try:
            if tag < 0:
                raise ValueError(f"the tag is {tag}, but must not be negative")
            call.views, _ = views_of(read, written, peer=peer, tag=tag)
            request = self._group.start(call, False)
        except (ValueError, NotImplementedError) as refusal:
            raise call.explain(refusal) from None
        return Work(self._group, [request] if request else [], tensors, peer if written else None)

    def _allreduce_sparse(self, tensor: Tensor, opts: Opts) -> Work | None:
        """Gathers every rank's entries. It blocks, since their number must be known first."""
        is_async, opts.asyncOp = opts.asyncOp, False
        if int(opts.reduceOp.op) != Op.SUM:
            self._start(Method.ALL_REDUCE, opts, (), [tensor])
        own = tensor.coalesce()

        def gather(part: Tensor, counts: Sequence[int]) -> Tensor:
            whole = part.new_empty(sum(counts), *part.shape[1:])
            self._start(Method.ALL_GATHER, opts, [part], whole.split(list(counts)))
            return whole

        outline = torch.tensor([[own._nnz(), own.sparse_dim(), *own.shape]])
        outlines = gather(outline, [1] * self._group.size)
        if not (outlines[:, 1:] == outline[:, 1:]).all():
            raise ValueError(
                f"rankwise: the ranks' sparse shapes differ: {outlines[:, 2:].tolist()}"
            )
        counts = outlines[:, 0].tolist()
        indices, values = gather(own.indices().T, counts).T, gather(own.values(), counts)
        total = torch.sparse_coo_tensor(indices, values, own.shape, check_invariants=False)
        with torch.no_grad():
            tensor.copy_(total.coalesce())
        return Work(self._group, [], [tensor]) if is_async else None


def _is_reentrant() -> bool:
    """Whether this package called the caller: a callback, a signal's handler or a finalizer.
    Callbacks may need what the interrupted frames hold."""
    frames = traceback.walk_stack(inspect.currentframe())
    packages = groupby(frame.f_globals.get("__package__") for frame, _ in frames)
    return [package for package, _ in packages].count(__package__) > 1


def _set_op(call: Call, reduction: Any) -> None:
    # PyTorch's ops have the engine's numbers.
    op = call.op = reduction.op.value
    if op == Op.PREMUL_SUM:
        call.factor = float(reduction.factor)
    if call.tensors and not can_reduce(call.tensors[0], op in _LINEAR_OPS):
        raise NotImplementedError(f"{reduction.op.name} is not supported for this dtype")
