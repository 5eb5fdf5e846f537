"""One rank of PyTorch's Gloo in the benchmark. It executes the commands that ../job.js describes."""

import socket
import sys
import time
import timeit
from collections.abc import Callable

import torch
import torch.distributed as dist

# Turns rank 0's input into the result that this rank should get.
Expected = Callable[[torch.Tensor], torch.Tensor]

dist.init_process_group("gloo")
rank, size = dist.get_rank(), dist.get_world_size()
torch.manual_seed(1)
source = torch.randint(2**16, (int(sys.argv[2]),), dtype=torch.float32).add_(rank)
inputs, outputs = torch.empty_like(source), torch.empty_like(source)


def iterate(steps: int) -> None:
    value = 1
    for _ in range(steps):
        value = (value * 75 + 74) % 65537


def computation(seconds: float) -> Callable[[], None]:
    """A fixed amount of work, which takes `seconds` on a free core, going by the quickest trial."""
    trial_steps = 2000
    quickest = min(timeit.repeat(lambda: iterate(trial_steps), number=1, repeat=200))
    steps = round(trial_steps * seconds / quickest)
    return lambda: iterate(steps)


work = computation(200e-6 + 20e-6 * rank)


class Case:
    def __init__(self, op: str, count: int) -> None:
        part = count // size
        self.source = source[: part if op == "allGather" else count]
        x = self.input = inputs[: len(self.source)]
        y = outputs[: part if op == "reduceScatter" else count]
        own = slice(rank * part, (rank + 1) * part)

        def ping_pong() -> None:
            if rank == 0:
                dist.send(x, 1)
            if rank < 2:
                dist.recv(x, 1 - rank)
            if rank == 1:
                dist.send(x, 0)

        def summed(base: torch.Tensor) -> torch.Tensor:
            return size * base + size * (size - 1) // 2

        def gathered(base: torch.Tensor) -> torch.Tensor:
            return torch.cat([base + sender for sender in range(size)])

        ops: dict[str, tuple[Callable[[], object], torch.Tensor, Expected]] = {
            "allReduce": (lambda: dist.all_reduce(x), x, summed),
            "broadcast": (lambda: dist.broadcast(x, 0), x, lambda base: base),
            "allGather": (lambda: dist.all_gather_single(y, x), y, gathered),
            "reduceScatter": (
                lambda: dist.reduce_scatter_single(y, x),
                y,
                lambda base: summed(base[own]),
            ),
            "allToAll": (lambda: dist.all_to_all_single(y, x), y, lambda base: gathered(base[own])),
            "pingPong": (ping_pong, x, lambda base: base + (rank if rank > 1 else 0)),
            "barrier": (dist.barrier, x, lambda base: base),
        }
        self.call, self.result, self.expected = ops[op]

    def refill(self) -> None:
        self.input.copy_(self.source)

    def check(self) -> int:
        self.result.fill_(torch.nan)
        self.refill()
        self.call()
        return int((self.result != self.expected(self.source - rank)).sum())

    def repeat(self, calls: int) -> float:
        call, start = self.call, time.perf_counter()
        for _ in range(calls):
            call()
        return time.perf_counter() - start

    def repeat_after(self, prepare: Callable[[], None], calls: int) -> float:
        seconds = 0.0
        for _ in range(calls):
            prepare()
            seconds += self.repeat(1)
        return seconds

    def rewrite(self, calls: int) -> float:
        return self.repeat_after(self.refill, calls)

    def compute(self, calls: int) -> float:
        return self.repeat_after(work, calls)

    def seconds_per_call(self, loop: Callable[[int], float], calls: int) -> float:
        self.refill()
        loop(calls // 4)
        dist.barrier()
        return loop(calls) / calls


with socket.socket(socket.AF_UNIX) as driver:
    driver.connect(sys.argv[1])
    for line in driver.makefile():
        verb, op, count, calls = line.split()
        case = Case(op, int(count))
        answer = (
            case.check()
            if verb == "check"
            else case.seconds_per_call(getattr(case, verb), int(calls))
        )
        dist.barrier()
        driver.sendall(f"{answer}\n".encode())
dist.destroy_process_group()
