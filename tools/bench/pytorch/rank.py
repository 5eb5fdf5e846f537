"""One rank of ../pytorch.js. It times each case on both backends in turn, and prints JSON."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.fsdp import fully_shard

import rankwise_torch

Step = Callable[[], object]


def all_reduce(group: dist.ProcessGroup, size: int) -> Step:
    tensor = torch.zeros(size // 4)
    return lambda: dist.all_reduce(tensor, group=group)


def decode(group: dist.ProcessGroup, layers: int, width: int, hidden: int) -> Step:
    """One token through Megatron's MLP blocks: split by columns, then by rows, and summed."""
    share = hidden // group.size()
    weights = [
        (torch.randn(share, width) / 32, torch.randn(width, share) / 32) for _ in range(layers)
    ]
    token = torch.ones(1, width)

    @torch.no_grad()
    def step() -> None:
        x = token
        for up, down in weights:
            y = nn.functional.linear(nn.functional.gelu(nn.functional.linear(x, up)), down)
            dist.all_reduce(y, group=group)
            x = x + y

    return step


def transformer(layers: int, width: int) -> nn.Sequential:
    torch.manual_seed(0)
    return nn.Sequential(
        *(
            nn.TransformerEncoderLayer(width, 4, 4 * width, dropout=0, batch_first=True)
            for _ in range(layers)
        )
    )


def training(model: nn.Module, width: int, tokens: int) -> Step:
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-4)
    batch = torch.randn(tokens // 64, 64, width)

    def step() -> None:
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()

    return step


def fsdp2(group: dist.ProcessGroup, layers: int, width: int, tokens: int) -> Step:
    model, mesh = transformer(layers, width), DeviceMesh.from_group(group, "cpu")
    for module in (*model, model):
        fully_shard(module, mesh=mesh)
    return training(model, width, tokens)


def ddp(group: dist.ProcessGroup, layers: int, width: int, tokens: int) -> Step:
    model = nn.parallel.DistributedDataParallel(transformer(layers, width), process_group=group)
    return training(model, width, tokens)


KINDS: dict[str, Callable[..., Step]] = {
    kind.__name__: kind for kind in (all_reduce, decode, fsdp2, ddp)
}


def seconds_per_step(step: Step, count: int) -> float:
    """The slowest rank's."""
    dist.barrier()
    started = time.perf_counter()
    for _ in range(count):
        step()
    seconds = torch.tensor((time.perf_counter() - started) / count)
    dist.all_reduce(seconds, dist.ReduceOp.MAX)
    return seconds.item()


def race(
    case: dict[str, Any], groups: dict[str, Any], rounds: int, seconds: float
) -> dict[str, list[float]]:
    steps = {name: KINDS[case["kind"]](group, **case["sizes"]) for name, group in groups.items()}
    counts = {}
    for name, step in steps.items():
        seconds_per_step(step, 3)
        counts[name] = max(2, round(seconds / seconds_per_step(step, 3)))
    times: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(rounds):
        for name, step in steps.items():
            times[name].append(seconds_per_step(step, counts[name]))
    return times


def main() -> None:
    task = json.loads(sys.argv[1])
    dist.init_process_group(
        "rankwise", pg_options=rankwise_torch.Options(shared_memory=task["sharedMemory"])
    )
    groups = {"gloo": dist.new_group(backend="gloo"), "rankwise": dist.new_group()}
    times = [race(case, groups, task["rounds"], task["seconds"]) for case in task["cases"]]
    if dist.get_rank() == 0:
        print(json.dumps({"pytorch": torch.__version__, "times": times}))
    dist.destroy_process_group()


main()
