"""One rank of PyTorch's timing, the twin of timing-rank.js: timing_rank.py BACKEND PLAN."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable

import torch
import torch.distributed as dist

Call = Callable[[], object]

backend, plan = sys.argv[1], json.loads(sys.argv[2])
if backend == "nccl":
    device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
    torch.cuda.set_device(device)
    # Rankwise's calls return once the result is in place, so these must too.
    finish = torch.cuda.current_stream().synchronize
else:
    device, finish = torch.device("cpu"), lambda: None


def all_reduce(count: int) -> tuple[Call, torch.Tensor, int]:
    x = torch.ones(count, device=device)
    return lambda: dist.all_reduce(x), x, dist.get_world_size()


def all_gather(count: int) -> tuple[Call, torch.Tensor, int]:
    x = torch.ones(count, device=device)
    output = torch.zeros(count * dist.get_world_size(), device=device)
    gather = getattr(dist, "all_gather_single", None) or dist.all_gather_into_tensor
    return lambda: gather(output, x), output, 1


def seconds_per_call(call: Call, calls: int, blocking: bool) -> float:
    dist.all_reduce(torch.zeros(1, device=device))
    finish()
    start = time.perf_counter()
    for _ in range(calls):
        call()
        if blocking:
            finish()
    seconds = time.perf_counter() - start
    finish()
    return seconds / calls


def measure(op: str, count: int, calls: int, rounds: int) -> list[float]:
    prepare = {"allReduce": all_reduce, "allGather": all_gather, "enqueue": all_reduce}[op]
    call, output, expected = prepare(count)
    call()
    if not bool((output == expected).all()):
        raise RuntimeError(f"{op} of {count} elements gave a wrong result")
    _warm_up, *seconds = (seconds_per_call(call, calls, op != "enqueue") for _ in range(1 + rounds))
    return seconds


dist.init_process_group(
    backend,
    init_method=os.environ["TIMING_INIT_METHOD"],
    rank=int(os.environ["RANK"]),
    world_size=int(os.environ["WORLD_SIZE"]),
)
samples = [measure(**row) for row in plan]
dist.destroy_process_group()
print("samples:", json.dumps(samples))
