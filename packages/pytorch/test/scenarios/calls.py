"""Each call of torch.distributed, against what one process works out."""

import functools
import signal
import threading
import time
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist
from ranks import await_files, equal, folder, raises, scenario
from torch.distributed import ReduceOp

import rankwise_torch

SIZE = 3
FLOATS = [torch.float32, torch.float64, torch.float16, torch.bfloat16]
INTEGERS = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]
MOVED_ONLY = [torch.uint16, torch.uint32, torch.uint64, torch.float8_e4m3fn, torch.float8_e5m2]
LAYOUTS = {
    "contiguous": lambda x: x.clone(),
    "transposed": lambda x: x.T.contiguous().T,
    "every other": lambda x: x.repeat_interleave(2, dim=1)[:, ::2],
}


def data(rank, dtype=torch.float32, rows=6):
    values = torch.randint(0, 4, (rows, 4), generator=torch.Generator().manual_seed(rank))
    return (values * (1 + 2j) if dtype.is_complex else values).to(dtype)


def check_moves(rank, dtype, lay_out, finish, rows=6):
    parts = [data(r, dtype, rows) for r in range(SIZE)]
    own, share = lay_out(parts[rank]), rows // SIZE

    def blank(count=rows):
        return lay_out(data(9, dtype, count))

    def same(actual, expected):
        bits = [torch.cat(x).contiguous().view(torch.uint8) for x in (actual, expected)]
        equal(*bits)

    finish(dist.broadcast, x := lay_out(parts[rank]), 1)
    same([x], [parts[1]])
    finish(dist.all_gather, xs := [blank() for _ in parts], own)
    same(xs, parts)
    finish(dist.all_gather_single, x := blank(SIZE * rows), own)
    same([x], parts)
    finish(dist.gather, own, xs := [blank() for _ in parts] if rank == 2 else None, 2)
    if rank == 2:
        same(xs, parts)
    finish(dist.scatter, x := blank(), [*map(lay_out, parts)] if rank == 1 else None, 1)
    same([x], [parts[rank]])
    columns = [part.split(share)[rank] for part in parts]
    finish(dist.all_to_all, xs := [blank(share) for _ in parts], list(own.split(share)))
    same(xs, columns)
    finish(dist.all_to_all_single, x := blank(), own)
    same([x], columns)
    ring = [
        dist.P2POp(dist.isend, own, (rank + 1) % SIZE),
        dist.P2POp(dist.irecv, x := blank(), (rank - 1) % SIZE),
    ]
    for work in dist.batch_isend_irecv(ring):
        work.wait()
    same([x], [parts[rank - 1]])


def check_reductions(rank, dtype, lay_out, finish, op, combine, rows=6):
    parts = [data(r, dtype, rows) for r in range(SIZE)]
    total, share = combine(parts), rows // SIZE
    finish(dist.all_reduce, x := lay_out(parts[rank]), op)
    equal(x, total)
    finish(dist.reduce, x := lay_out(parts[rank]), 1, op)
    equal(x, total if rank == 1 else parts[rank])
    finish(
        dist.reduce_scatter,
        x := lay_out(data(9, dtype, share)),
        list(lay_out(parts[rank]).split(share)),
        op,
    )
    equal(x, total.split(share)[rank])
    finish(
        dist.reduce_scatter_single, x := lay_out(data(9, dtype, share)), lay_out(parts[rank]), op
    )
    equal(x, total.split(share)[rank])


def blocking(call, *args):
    call(*args)


def waiting(call, *args):
    call(*args, async_op=True).wait()


def by_future(call, *args):
    call(*args, async_op=True).get_future().wait()


def by_polling(call, *args):
    work = call(*args, async_op=True)
    while not work.is_completed():
        time.sleep(0.0001)


def folding(function):
    return functools.partial(functools.reduce, function)


@scenario()
def every_dtype_moves_in_every_layout(rank):
    for dtype in [*FLOATS, *INTEGERS, *MOVED_ONLY, torch.bool, torch.complex64, torch.complex128]:
        for lay_out in LAYOUTS.values():
            check_moves(rank, dtype, lay_out, blocking)


@scenario()
def every_op_on_every_dtype(rank):
    arithmetic = {
        ReduceOp.SUM: torch.add,
        ReduceOp.PRODUCT: torch.mul,
        ReduceOp.MIN: torch.minimum,
        ReduceOp.MAX: torch.maximum,
    }
    bitwise = {
        ReduceOp.BAND: torch.bitwise_and,
        ReduceOp.BOR: torch.bitwise_or,
        ReduceOp.BXOR: torch.bitwise_xor,
    }
    cases = [
        (dtype, op, folding(f))
        for dtype in [*FLOATS, *INTEGERS, torch.bool]
        for op, f in arithmetic.items()
    ]
    cases += [
        (dtype, op, folding(f)) for dtype in [*INTEGERS, torch.bool] for op, f in bitwise.items()
    ]
    cases += [(dtype, ReduceOp.SUM, sum) for dtype in (torch.complex64, torch.complex128)]
    cases += [(dtype, ReduceOp.AVG, lambda parts: sum(parts) / SIZE) for dtype in FLOATS]
    for factor in (rank + 1.0, torch.tensor([rank + 1.0])):
        weighted = (
            torch.float32,
            ReduceOp.PREMUL_SUM(factor),
            lambda parts: parts[0] + 2 * parts[1] + 3 * parts[2],
        )
        cases.append(weighted)
    for dtype, op, combine in cases:
        for lay_out in LAYOUTS.values():
            check_reductions(rank, dtype, lay_out, blocking, op, combine)


def check_ways(rank):
    for finish in (blocking, waiting, by_future, by_polling):
        for rows in (6, 90_000):
            check_moves(rank, torch.float32, torch.clone, finish, rows)
            check_reductions(rank, torch.float32, torch.clone, finish, ReduceOp.SUM, sum, rows)


@scenario()
def every_way_of_waiting(rank):
    check_ways(rank)


@scenario(pg_options=rankwise_torch.Options(shared_memory=False))
def every_way_of_waiting_over_tcp(rank):
    check_ways(rank)
    assert "/dev/shm/#" not in Path("/proc/self/maps").read_text()


@scenario()
def uneven_and_empty_blocks(rank):
    def block(source, to):
        return torch.full(((source + to) % 3, 2), 10.0 * source + to)

    sent, expected = [block(rank, r) for r in range(SIZE)], [block(r, rank) for r in range(SIZE)]
    received = torch.zeros_like(torch.cat(expected))
    dist.all_to_all_single(received, torch.cat(sent), [*map(len, expected)], [*map(len, sent)])
    equal(received, torch.cat(expected))
    dist.all_gather(xs := [torch.zeros(r) for r in range(SIZE)], torch.ones(rank))
    equal(xs, [torch.ones(r) for r in range(SIZE)])
    dist.all_reduce(torch.zeros(0))
    dist.all_reduce(scalar := torch.tensor(rank))
    assert scalar == 3


@scenario()
def an_input_may_share_memory_with_an_output(rank):
    for rows in (6, 300_000):
        parts = [data(r, rows=rows) for r in range(SIZE)]
        x = parts[rank].clone()
        dist.all_to_all_single(x, x)
        equal(x, torch.cat([part.chunk(SIZE)[rank] for part in parts]))
        for slot in (rank, (rank + 1) % SIZE):
            whole = parts[rank].repeat(SIZE, 1)
            dist.all_gather_single(whole, whole.chunk(SIZE)[slot])
            equal(whole, torch.cat(parts))
            x = parts[rank].clone()
            dist.reduce_scatter_single(x.chunk(SIZE)[slot], x)
            equal(x.chunk(SIZE)[slot], sum(parts).chunk(SIZE)[rank])


@scenario()
def coalesced_calls(rank):
    xs = [data(rank), data(rank, rows=3), data(rank, torch.int64)]
    with dist._coalescing_manager():
        for x in xs:
            dist.all_reduce(x)
    equal(xs, [sum(data(r, x.dtype, len(x)) for r in range(SIZE)) for x in xs])
    wholes = [torch.zeros(SIZE * rows, 4) for rows in (1, 2)]
    with dist._coalescing_manager(async_ops=True) as manager:
        for whole in wholes:
            dist.all_gather_single(whole, data(rank, rows=len(whole) // SIZE))
    manager.wait()
    equal(wholes, [torch.cat([data(r, rows=rows) for r in range(SIZE)]) for rows in (1, 2)])


@scenario()
def sparse_sums(rank):
    def dense(r):
        return data(r) * (data(r + 5)[:, :1] < r)

    for sparse_dims in (1, 2):
        dist.all_reduce(x := dense(rank).to_sparse(sparse_dims))
        equal(x.to_dense(), sum(map(dense, range(SIZE))))
    with raises(ValueError, "sparse shapes differ"):
        dist.all_reduce(torch.ones(2 + rank).to_sparse())


@scenario()
def a_receive_from_any_rank_gives_the_sender(rank):
    x = torch.tensor([rank])
    if rank > 0:
        dist.send(x, 0, tag=7)
        return
    assert sorted((dist.recv(x, tag=7), x.item()) for _ in range(2)) == [(1, 1), (2, 2)]


@scenario(2)
def a_work_says_how_it_stands(rank):
    x, gloo = torch.ones(1), dist.new_group(backend="gloo")
    if rank == 1:
        dist.barrier(gloo)
    work = dist.all_reduce(x, async_op=True)
    if rank == 0:
        assert not work.is_completed()
        with raises(dist.DistBackendError, "still pending", code="ERR_DIST_TIMEOUT"):
            work.wait(timedelta(milliseconds=10))
        dist.barrier(gloo)
    assert work.wait() and work.is_completed()
    equal(work.result(), [torch.tensor([2.0])])
    others = dist.all_reduce(x, group=gloo, async_op=True)
    assert others.wait() and others.is_completed()
    equal(others.result(), [torch.tensor([4.0])])


@scenario(2)
def a_dropped_work_keeps_its_tensor_until_it_ends(rank):
    count = 2**22
    if rank == 0:
        dist.isend(sent := torch.full((count,), 7.0), 1)
        storage = torch.multiprocessing.reductions.StorageWeakRef(sent.untyped_storage())
        del sent
        assert not storage.expired()
    dist.barrier()
    if rank == 1:
        dist.recv(x := torch.zeros(count), 0)
        assert (x == 7).all()
    else:
        while not storage.expired():
            time.sleep(0.01)


@scenario()
def objects(rank):
    dist.all_gather_object(all := [None] * SIZE, {"rank": rank, "text": "é" * 100_000 * rank})
    assert all == [{"rank": r, "text": "é" * 100_000 * r} for r in range(SIZE)]
    dist.broadcast_object_list(some := [rank, str(rank)], 2)
    assert some == [2, "2"]
    dist.gather_object(rank, some := [None] * SIZE if rank == 1 else None, 1)
    assert some == ([0, 1, 2] if rank == 1 else None)
    dist.scatter_object_list(own := [None], ["a", "bb", "ccc"], 0)
    assert own == [["a", "bb", "ccc"][rank]]
    if rank < 2:
        (dist.recv_object_list if rank else dist.send_object_list)(own, 1 - rank)
        assert own == ["a"]


@scenario(4)
def new_groups(rank):
    lists = [[0, 2], [0, 2], [3, 1, 0], [2], [0, 1, 2, 3]]
    groups = [dist.new_group(ranks, sort_ranks=False) for ranks in lists]
    if rank > 1:
        lists.append([2, 3])
        groups.append(dist.new_group([2, 3], use_local_synchronization=True))
    mine = [
        (ranks, group, torch.zeros(len(ranks)))
        for ranks, group in zip(lists, groups)
        if rank in ranks
    ]
    # Each group has an order of its own.
    order = mine if rank % 2 else mine[::-1]
    for work in [
        dist.all_gather_single(x, torch.tensor([1.0 * rank]), group, True) for _, group, x in order
    ]:
        work.wait()
    for ranks, group, x in mine:
        assert x.tolist() == ranks
        dist.destroy_process_group(group)
    with raises(dist.DistBackendError, "has been destroyed", code="ERR_DIST_CLOSED"):
        mine[0][1].allreduce([torch.ones(1)])
    dist.barrier()


@scenario(4)
def a_split(rank):
    # dist.split_group, which calls this, needs a GPU.
    members = [[2, 0], [1, 3]][rank % 2]
    half = dist.group.WORLD.split_group(members, group_name=f"half {rank % 2}")
    half.all_gather_single(x := torch.zeros(2), torch.tensor([1.0 * rank])).wait()
    assert x.tolist() == members
    with raises(NotImplementedError, "every rank in a group"):
        half.split_group([1 - half.rank()], group_name="none")


@scenario()
def several_threads(rank):
    groups, sums = [dist.new_group() for _ in range(3)], []

    def run(group, finish):
        for step in range(200):
            finish(
                dist.all_reduce,
                x := torch.full((1 + step % 2 * 80_000,), rank + step),
                ReduceOp.SUM,
                group,
            )
            sums.append((x == 3 + 3 * step).all())

    threads = [
        threading.Thread(target=run, args=pair)
        for pair in zip(groups, (blocking, waiting, by_future))
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(sums) == 600 and all(sums)


@scenario(2)
def a_pending_call_keeps_the_memory_that_its_tensor_gave_up(rank):
    x = torch.ones(1000)
    if rank == 0:
        work, storage = (
            dist.irecv(x, 1),
            torch.multiprocessing.reductions.StorageWeakRef(x.untyped_storage()),
        )
        x.data = torch.ones(1)
        assert not storage.expired()
    dist.barrier()
    work.wait() if rank == 0 else dist.send(x, 0)


@scenario(2)
def a_signals_handler_may_make_calls(rank):
    def handler(*_):
        dist.send(torch.ones(1), 1, tag=1)
        sent.append(True)
        signal.setitimer(signal.ITIMER_REAL, 0.001)

    sent = []
    if rank == 0:
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.001)
    for _ in range(100):
        time.sleep(0.002 * rank)
        dist.all_reduce(x := torch.ones(1))
        assert x == 2
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    dist.broadcast(count := torch.tensor(len(sent)), 0)
    assert count > 0
    for _ in range(rank * count):
        dist.recv(x, 0, tag=1)


@scenario(2)
def refusals_name_the_cause_and_leave_the_group_usable(rank):
    x = torch.ones(4)
    cases = [
        (
            ValueError,
            r"all_reduce\(\[4\] torch.float32\).*op must fit",
            lambda: dist.all_reduce(x, ReduceOp.BAND),
        ),
        (ValueError, "expand", lambda: dist.all_reduce(torch.ones(1).expand(4))),
        (ValueError, "outputs share memory", lambda: dist.all_gather([torch.zeros(4)] * 2, x)),
        (ValueError, "1 entries for 2 ranks", lambda: dist.all_gather([torch.zeros(8)], x)),
        (
            ValueError,
            r"\[4\] torch.float32, \[6\] torch.float32",
            lambda: dist.all_gather_single(torch.zeros(6), x),
        ),
        (
            ValueError,
            "its dtype",
            lambda: dist.all_gather_single(torch.zeros(8, dtype=torch.int32), x),
        ),
        (ValueError, "split sizes", lambda: dist.all_to_all_single(x.clone(), x, [2, 2], [2, 3])),
        (ValueError, "3 entries", lambda: dist.all_to_all_single(x.clone(), x, [2, 2], [2, 1, 1])),
        (
            ValueError,
            "first dimension",
            lambda: dist.all_to_all_single(torch.zeros(3, 2), torch.ones(3, 2)),
        ),
        (ValueError, "root is 2", lambda: dist.broadcast(x, group_src=2)),
        (ValueError, "tag is -1", lambda: dist.send(x, 1 - rank, tag=-1)),
        (ValueError, "peer must be a rank", lambda: dist.isend(x, group_dst=2)),
        (ValueError, "from rank -1", lambda: dist.irecv(x, group_src=-1)),
        (NotImplementedError, "SUM.*dtype", lambda: dist.all_reduce(x.to(torch.float8_e5m2))),
        (NotImplementedError, "sparse", lambda: dist.all_reduce(x.to_sparse(), ReduceOp.MAX)),
        (
            RuntimeError,
            "rankwise does not support gather",
            lambda: dist.gather_single(x, torch.zeros(8)),
        ),
    ]
    for kind, pattern, call in cases:
        with raises(kind, pattern):
            call()
        dist.all_reduce(y := torch.ones(1))
        assert y == 2


@scenario(2)
def an_exit_without_destroy_delivers_what_was_sent(rank):
    if rank == 0:
        dist.send(torch.arange(1000), 1)
        (folder() / "sent").touch()
        return
    await_files("sent")
    time.sleep(1.5)
    dist.recv(x := torch.zeros(1000, dtype=torch.int64), 0)
    equal(x, torch.arange(1000))
