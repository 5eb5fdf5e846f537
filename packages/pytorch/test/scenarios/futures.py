"""Futures and their callbacks: in what order they run, and that each completes, whatever ends."""

import os
import threading
import time
from multiprocessing.util import Finalize

import torch
import torch.distributed as dist
from ranks import equal, join, raises, scenario


def await_release(rank):
    if rank == 1:
        dist.recv(torch.zeros(1), 0)


def sums(rank, count):
    """The futures of `count` sums, which stay pending on rank 0 until `release`."""
    await_release(rank)
    return [dist.all_reduce(torch.ones(1), async_op=True).get_future() for _ in range(count)]


def release(rank):
    if rank == 0:
        dist.send(torch.zeros(1), 1)


@scenario()
def collectives_in_a_hooks_callbacks_have_one_order(rank):
    def again(future):
        return dist.all_reduce(future.value()[0].repeat(2), async_op=True).get_future().wait()[0]

    def hook(_):
        time.sleep(0.0003 * ((len(futures) + rank) % 3))
        work = dist.all_reduce(torch.ones(len(futures)), async_op=True)
        futures.append(work.get_future().then(again))

    futures, leaves = [], [torch.ones(1, requires_grad=True) for _ in range(200)]
    for leaf in leaves:
        leaf.register_hook(hook)
    sum(leaves).backward()
    equal(torch.futures.wait_all(futures), [torch.full((2 * step,), 9.0) for step in range(200)])


@scenario(2)
def a_future_does_not_change_the_order_of_calls(rank):
    a, b, x = torch.ones(1), torch.full((1,), 10.0), torch.full((1,), 100.0)
    await_release(rank)
    first, second = (
        dist.all_reduce(a, async_op=True).get_future(),
        dist.all_reduce(b, async_op=True),
    )
    last = first.then(lambda _: dist.all_reduce(x))
    release(rank)
    last.wait()
    second.wait()
    assert (a, b, x) == (2, 20, 200)


@scenario(2)
def a_callback_may_wait_for_a_later_future(rank):
    if rank == 0:
        first, second = (dist.irecv(torch.zeros(1), 1).get_future() for _ in range(2))
        last = first.then(lambda _: second.wait()[0].item())
    dist.barrier()
    if rank == 0:
        assert last.wait() == 2
    else:
        dist.send(torch.tensor([1.0]), 0)
        dist.send(torch.tensor([2.0]), 0)


@scenario(2)
def destroy_waits_for_slow_callbacks(rank):
    finished = []
    for future, seconds in zip(sums(rank, 2), (0.1, 1.5), strict=True):
        if rank == 0:
            future.then(lambda _, seconds=seconds: time.sleep(seconds) or finished.append(seconds))
    release(rank)
    dist.destroy_process_group()
    assert rank == 1 or sorted(finished) == [0.1, 1.5]


@scenario(2)
def destroy_lets_a_callback_wait_and_make_calls(rank):
    def add_again(future):
        total = future.value()[0] + second.wait()[0]
        time.sleep(0.1)
        dist.all_reduce(total, group=world)
        return total

    world = dist.group.WORLD
    first, second = sums(rank, 2)
    last = first.then(add_again)
    release(rank)
    dist.destroy_process_group()
    assert last.done() and last.wait() == 8


@scenario(2)
def destroy_fails_the_receive_that_a_callback_waits_for(rank):
    if rank == 0:
        received = dist.irecv(torch.zeros(1), 1, tag=1).get_future()
    [summed] = sums(rank, 1)
    if rank == 1:
        with raises(dist.DistBackendError, "rank 0 destroyed the group while a receive"):
            dist.recv(torch.zeros(1), 0)
        return
    last = summed.then(lambda _: received.wait())
    release(rank)
    dist.destroy_process_group()
    assert last.done()
    with raises(RuntimeError, "ERR_DIST_ABORTED"):
        last.wait()


@scenario(2)
def abort_waits_for_no_callback_and_completes_every_future(rank):
    is_running, may_end = threading.Event(), threading.Event()
    if rank == 1:
        sums(rank, 1)
        with raises(dist.DistBackendError, "rank 0 aborted"):
            dist.recv(torch.zeros(1), 0)
        return
    first, *rest = sums(rank, 20)
    first.then(lambda _: is_running.set() or may_end.wait())
    release(rank)
    is_running.wait()
    dist.distributed_c10d._abort_process_group()
    for future in rest:
        with raises(RuntimeError, "rank 0 aborted"):
            future.wait()
    may_end.set()


@scenario(2, init=False)
def a_callback_may_destroy_the_group(rank):
    for attempt in range(30):
        join(rank, 2, store=f"store-{attempt}")
        first, *rest = sums(rank, 20)
        last = first.then(lambda _: dist.destroy_process_group())
        release(rank)
        last.wait()
        equal(torch.futures.wait_all(rest), [[torch.full((1,), 2.0)]] * len(rest))


@scenario(2)
def an_exit_fails_the_futures_of_pending_calls(rank):
    def after_the_package_has_left():
        try:
            future.wait()
        except RuntimeError as error:
            dist.destroy_process_group()
            os._exit(0 if "ERR_DIST_CLOSED" in str(error) else 1)
        os._exit(1)

    if rank == 1:
        with raises(dist.DistBackendError, "rank 0"):
            dist.recv(torch.zeros(1), 0)
        return
    future = dist.irecv(torch.zeros(1), 1).get_future()
    Finalize(None, after_the_package_has_left, exitpriority=-1)
