"""Faults, and the exception that each rank gets. No timeout is short unless it is the subject."""

import gc
import os
import signal
import threading
import time
from datetime import timedelta

import torch
import torch._dynamo
import torch.distributed as dist
from ranks import await_files, die, folder, raises, scenario
from torch import nn
from torch.distributed import DistBackendError
from torch.distributed.algorithms.ddp_comm_hooks import default_hooks, powerSGD_hook
from torch.nn.parallel import DistributedDataParallel as DDP
from torch.utils.data import DataLoader

import rankwise_torch

SHORT = timedelta(milliseconds=300)


def lost(rank):
    return raises(
        DistBackendError,
        rf"rank {rank} \(host .*, pid \d+\)",
        code="ERR_DIST_PEER_LOST",
        ranks=[rank],
    )


def meet_outside(rank, size, name="met"):
    """A barrier that needs no group."""
    (folder() / f"{name}-{rank}").touch()
    await_files(*(f"{name}-{r}" for r in range(size)))


@scenario()
def a_mismatch_names_the_odd_rank(rank):
    pattern = r"ranks 0, 1 +allReduce\(8 float32, op sum\).*rank 2 +allReduce\(7 float32, op sum\)"
    meet_outside(rank, 3)
    for _ in range(2):
        with raises(DistBackendError, pattern, code="ERR_DIST_MISMATCH", ranks=[2]):
            dist.all_reduce(torch.ones(7 if rank == 2 else 8))


@scenario(2)
def a_refusal_on_one_rank_is_a_mismatch_on_the_other(rank):
    for refused in (torch.ones(1).expand(2), torch.ones(2)):
        group = dist.new_group()
        if rank == 0:
            with raises(ValueError, "expand|op must fit"):
                dist.all_reduce(refused, dist.ReduceOp.BOR, group)
        with raises(DistBackendError, "all_reduce, refused: ", code="ERR_DIST_MISMATCH"):
            dist.all_reduce(torch.ones(2), group=group)


@scenario(killed=[1])
def a_kill_reaches_works_and_futures(rank):
    group = dist.new_group()
    if rank != 1:
        work = dist.irecv(torch.ones(1), 1)
        future = dist.all_reduce(torch.ones(1), group=group, async_op=True).get_future()
        held = dist.barrier(group, async_op=True)
    meet_outside(rank, 3)
    if rank == 1:
        die()
    with raises(RuntimeError, "ERR_DIST_PEER_LOST: rank 1"):
        future.wait()
    for each in (work, held):
        with lost(1):
            each.wait()
        assert each.is_completed() and not each.is_success()
    dist.destroy_process_group()


class Stalling(torch.utils.data.IterableDataset):
    """An idle worker would end some seconds after its parent, and so hide that it held sockets."""

    def __iter__(self):
        yield from torch.ones(4, 2, 64)
        time.sleep(600)


def check_kill_in_backward(rank, hook=None, state=None):
    model = DDP(nn.Sequential(*(nn.Linear(64, 64) for _ in range(4))), bucket_cap_mb=0.01)
    if hook:
        model.register_comm_hook(state, hook)
    loader = iter(
        DataLoader(Stalling(), batch_size=None, num_workers=1, multiprocessing_context="fork")
    )
    for _ in range(3):
        model(next(loader)).sum().backward()
    loss = model(next(loader)).sum()
    meet_outside(rank, 3)
    if rank == 1:
        die()
    with lost(1):
        loss.backward()
    loader._shutdown = True


PATIENT = rankwise_torch.Options(heartbeat_timeout=timedelta(hours=1))


@scenario(killed=[1], pg_options=PATIENT)
def a_kill_in_backward_with_loader_workers_alive(rank):
    check_kill_in_backward(rank)


@scenario(killed=[1], pg_options=PATIENT)
def a_kill_in_backward_with_a_hook(rank):
    check_kill_in_backward(rank, default_hooks.fp16_compress_hook)


@scenario(killed=[1], pg_options=PATIENT)
def a_kill_in_backward_with_power_sgd(rank):
    check_kill_in_backward(
        rank, powerSGD_hook.powerSGD_hook, powerSGD_hook.PowerSGDState(None, start_powerSGD_iter=2)
    )


@scenario()
def a_mismatch_in_backward(rank):
    model = DDP(nn.Linear(4, 4))
    loss = model(torch.ones(4)).sum()
    meet_outside(rank, 3)
    with raises(DistBackendError, r"rank 2 +barrier\(\)", code="ERR_DIST_MISMATCH", ranks=[2]):
        dist.barrier() if rank == 2 else loss.backward()


@scenario(killed=[2], pg_options=rankwise_torch.Options(heartbeat_timeout=timedelta(seconds=2)))
def a_frozen_rank_is_lost(rank):
    dist.all_gather_object(pids := [None] * 3, os.getpid())
    meet_outside(rank, 3)
    if rank == 2:
        os.kill(os.getpid(), signal.SIGSTOP)
    with lost(2):
        dist.barrier()
    meet_outside(rank, 2, "done")
    if rank == 0:
        os.kill(pids[2], signal.SIGKILL)


@scenario(4)
def timeouts_name_the_late_ranks(rank):
    shortened = dist.new_group()
    dist.set_timeout(SHORT, shortened)
    calls = [
        lambda group=dist.new_group(timeout=SHORT): dist.all_reduce(torch.ones(1), group=group),
        lambda: dist.barrier(shortened),
        lambda group=dist.new_group(): dist.barrier(group, timeout=SHORT),
        lambda group=dist.new_group(): dist.monitored_barrier(group, SHORT, wait_all_ranks=True),
    ]
    dist.monitored_barrier()
    for index, call in enumerate(calls):
        meet_outside(rank, 4, index)
        if rank == 0:
            with raises(
                DistBackendError,
                "300 ms.*held up by ranks 1, 2, 3",
                code="ERR_DIST_TIMEOUT",
                ranks=[1, 2, 3],
            ):
                call()
    dist.barrier()


@scenario(2)
def an_exit_with_a_call_pending_neither_waits_nor_hides(rank):
    if rank == 1:
        dist.irecv(torch.ones(1), 0)
    meet_outside(rank, 2)
    if rank == 0:
        with raises(DistBackendError, "rank 1 .* exited", code="ERR_DIST_PEER_LOST"):
            dist.barrier()


@scenario(2)
def destroy_does_not_wait_for_a_receive(rank):
    work = dist.irecv(torch.ones(1), 1 - rank)
    meet_outside(rank, 2)
    if rank == 0:
        dist.destroy_process_group()
    with raises(
        DistBackendError, "rank 0 destroyed the group while a receive", code="ERR_DIST_ABORTED"
    ):
        work.wait()


@scenario(2)
def abort_from_another_thread_ends_a_blocked_call(rank):
    meet_outside(rank, 2)
    if rank == 0:
        threading.Timer(0.2, dist.distributed_c10d._abort_process_group).start()
    with raises(DistBackendError, "rank 0 aborted", code="ERR_DIST_ABORTED", ranks=[0]):
        dist.recv(torch.ones(1), 1 - rank)


@scenario(2)
def ctrl_c_ends_a_blocked_call_on_every_rank(rank):
    meet_outside(rank, 2)
    if rank == 0:
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with raises(KeyboardInterrupt, ""):
            dist.all_reduce(torch.ones(1))
    with raises(DistBackendError, "rank 0 was interrupted in a call by KeyboardInterrupt"):
        dist.recv(torch.ones(1), 1 - rank)


@scenario(2)
def a_forked_child_is_refused_and_harms_nothing(rank):
    def child():
        with raises(DistBackendError, "forked", code="ERR_DIST_CLOSED"):
            dist.barrier()
        dist.destroy_process_group()

    process = torch.multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0
    dist.all_reduce(x := torch.ones(1))
    assert x == 2


@scenario(2, init=False)
def a_signal_at_any_moment_leaves_a_group_that_can_be_destroyed(rank):
    def interrupt(*_):
        if attempt % 2:
            dist.destroy_process_group()
        raise KeyboardInterrupt

    def keep_calling(seconds):
        if rank == 0:
            signal.setitimer(signal.ITIMER_REAL, seconds)
        while True:
            works = [dist.all_reduce(torch.ones(9), async_op=True) for _ in range(3)]
            works[0].get_future()
            works[-1].wait()

    # Python drops an exception that lands in a finalizer, such as that of an earlier group's thread.
    gc.disable()
    signal.signal(signal.SIGALRM, interrupt)
    store = dist.FileStore(str(folder() / "store"), 2)
    for attempt in range(60):
        dist.init_process_group("rankwise", store=store, rank=rank, world_size=2)
        with raises((KeyboardInterrupt, DistBackendError), ""):
            keep_calling(0.001 + 0.000137 * attempt)
        if dist.is_initialized():
            dist.destroy_process_group()
