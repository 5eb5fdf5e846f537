"""A PyTorch rank of a mixed job. rank.js makes the same calls, and prints the same report."""

import json
import os
import signal
import sys
import time
from datetime import timedelta

import torch
import torch.distributed as dist

rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
dist.init_process_group("rankwise", os.environ.get("INIT_METHOD"), rank=rank, world_size=size)


def values(count, of=rank):
    return 10.0 * of + torch.arange(count)


def blocks(count):
    return [torch.zeros(count) for _ in range(size)]


def verdict_of(call, *args, **options):
    try:
        call(*args, **options)
    except dist.DistBackendError as error:
        return {"code": error.code, "ranks": error.ranks, "message": str(error)}
    return {}


def calls():
    results = {}

    def check(name, result, call, *args):
        call(*args)
        results[name] = [float(each) for each in result]

    def ring(x):
        sent = dist.isend(values(2), (rank + 1) % size, tag=4)
        assert dist.recv(x, tag=4) == (rank - 1) % size
        sent.wait()

    everyone = range(size)
    check("allReduce", x := values(2), dist.all_reduce, x, dist.ReduceOp.AVG)
    check("reduce", x := values(2), dist.reduce, x, 1, dist.ReduceOp.MAX)
    check("broadcast", x := torch.tensor([rank]), dist.broadcast, x, 2)
    check("allGather", x := blocks(1), dist.all_gather, x, values(1))
    check("allGatherSingle", x := values(size), dist.all_gather_single, x, values(1))
    check("gather", x := blocks(1) if rank == 1 else [], dist.gather, values(1), x, 1)
    check(
        "scatter",
        x := values(1),
        dist.scatter,
        x,
        [values(1, to + 5) for to in everyone if rank == 0],
        0,
    )
    check(
        "reduceScatter", x := values(1), dist.reduce_scatter, x, [values(1, to) for to in everyone]
    )
    check("reduceScatterSingle", x := values(1), dist.reduce_scatter_single, x, values(size))
    check("allToAll", x := blocks(1), dist.all_to_all, x, [values(1, rank + to) for to in everyone])
    check(
        "allToAllSingle",
        x := values(size * rank),
        dist.all_to_all_single,
        x,
        values(3),
        [rank] * size,
        [*everyone],
    )
    check("batchSendRecv", x := values(2), ring, x)
    check("barrier", [], dist.barrier)

    dist.all_reduce(x := torch.ones(1, dtype=torch.bfloat16))
    results["bfloat16"] = x.view(torch.int16).tolist()
    dist.all_reduce(x := values(2**20))
    results["large"] = x[[0, -1]].tolist()
    results["groups"] = []
    for ranks in ([0, 1], [0, 1], [2, 0]):
        group = dist.new_group(ranks, sort_ranks=False)
        if rank in ranks:
            dist.all_gather_single(x := values(2), values(1), group)
            results["groups"].append(x.tolist())
    return results


def mismatch():
    return verdict_of(dist.all_reduce, values(7 if rank == size - 1 else 8))


def timeout():
    if rank == size - 1:
        return verdict_of(dist.recv, values(1), 0)
    return verdict_of(dist.barrier, timeout=timedelta(seconds=2 if rank == 0 else 60))


def kill():
    dist.barrier()
    if rank == size - 1:
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGKILL)
    return verdict_of(dist.barrier)


def objects():
    dist.barrier()
    return verdict_of(dist.all_gather_object, [None] * size, 1)


sys.stdout.write(json.dumps({"rank": rank, **globals()[sys.argv[1]]()}) + "\n")
dist.destroy_process_group()
