"""The ways in which a group comes to be, or fails to."""

import os
import threading
from datetime import timedelta

import torch
import torch.distributed as dist
from ranks import folder, join, raises, scenario

import rankwise_torch
from rankwise_torch._addresses import configured_address


def check_sum(expected, group=None):
    dist.all_reduce(x := torch.ones(1), group=group)
    assert x == expected


def failed(pattern, ranks):
    return raises(dist.DistBackendError, pattern, code="ERR_DIST_RENDEZVOUS", ranks=ranks)


@scenario(1)
def a_group_of_one(rank):
    check_sum(1)
    assert dist.get_backend() == "rankwise"


@scenario(2, init=False)
def beside_another_devices_backend(rank):
    # This PyTorch has no NCCL, so Gloo stands in for it.
    join(rank, 2, "cpu:rankwise,cuda:gloo")
    for group in (dist.group.WORLD, dist.new_group()):
        assert group._get_backend(torch.device("cpu")).name() == "rankwise"
        dist.barrier(group)
        check_sum(2, group)
    dist.destroy_process_group()


@scenario(init=False)
def as_a_subgroup_of_another_backend(rank):
    join(rank, 3, "gloo")
    for ranks in ([0, 2], [1, 2], [0, 1, 2]):
        group = dist.new_group(ranks, backend="rankwise")
        if rank in ranks:
            check_sum(len(ranks), group)
    dist.destroy_process_group()


@scenario(2, init=False)
def under_pytorchs_own_checks(rank):
    dist.set_debug_level(dist.DebugLevel.DETAIL)
    join(rank, 2)
    check_sum(2)
    check_sum(2, dist.new_group())
    dist.destroy_process_group()


@scenario(init=False)
def again_and_again_on_one_store_with_nothing_left(rank):
    store, counts = dist.FileStore(str(folder() / "store"), 3), set()
    for _ in range(5):
        dist.init_process_group("rankwise", store=store, rank=rank, world_size=3)
        check_sum(3, dist.new_group())
        dist.destroy_process_group()
        counts.add((len(os.listdir("/proc/self/fd")), threading.active_count()))
    assert len(counts) == 1, counts


@scenario(4, init=False)
def two_jobs_share_a_store_under_prefixes(rank):
    store = dist.PrefixStore(f"job {rank // 2}", dist.FileStore(str(folder() / "store"), 4))
    dist.init_process_group("rankwise", store=store, rank=rank % 2, world_size=2)
    dist.all_reduce(x := torch.tensor(rank))
    assert x == [1, 5][rank // 2]


@scenario(2, init=False)
def a_missing_rank_is_named(rank):
    with failed("rank 2 did not join the group within", [2]):
        join(rank, 3, timeout=timedelta(seconds=2 + 100 * rank))


@scenario(1, init=False)
def a_missing_rank_0_is_named(rank):
    with failed("rank 0 did not answer rank 1", [0]):
        join(1, 2, timeout=timedelta(milliseconds=200))


@scenario(2, init=False)
def sizes_differ(rank):
    with failed(r"size.* differ.*rank 0 .* has 2, but rank 1 .* has 3", [1]):
        join(rank, 2 + rank)


@scenario(2, init=False)
def tokens_differ(rank):
    os.environ["RANKWISE_TOKEN"] = f"token {rank}"
    with failed("tokens differ", [1]):
        join(rank, 2)


@scenario(init=False)
def two_processes_claim_a_rank(rank):
    with failed("two processes claim rank 1", [1]):
        join(min(rank, 1), 3)


@scenario(2, init=False)
def two_processes_claim_rank_0(rank):
    with failed("two processes claim rank 0", [0]):
        join(0, 2)


@scenario(2, init=False)
def one_ranks_bad_address_fails_all(rank):
    if rank == 1:
        os.environ["RANKWISE_LOCAL_ADDR"] = "0.0.0.0"
    with (
        raises(ValueError, "RANKWISE_LOCAL_ADDR")
        if rank
        else failed("rank 1 .* gave up: RANKWISE_LOCAL_ADDR", [1])
    ):
        join(rank, 2)


@scenario(1, init=False)
def gloos_interfaces_give_the_address(rank):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo, lo"
    assert configured_address() == "127.0.0.1"
    os.environ["GLOO_SOCKET_IFNAME"] = "lo,absent0"
    with raises(ValueError, "GLOO_SOCKET_IFNAME's interface 'absent0' has no usable address"):
        join(0, 1)
    os.environ["RANKWISE_LOCAL_ADDR"] = "127.0.0.2"
    assert configured_address() == "127.0.0.2"


@scenario(1, init=False)
def bad_options(rank):
    with raises(TypeError, "timedelta"):
        rankwise_torch.Options(heartbeat_timeout=5)
    with raises(ValueError, "millisecond"):
        rankwise_torch.Options(heartbeat_timeout=timedelta(0))
    os.environ["RANKWISE_JOIN"] = "1"
    with raises(NotImplementedError, "cannot join a running group"):
        join(0, 1)
