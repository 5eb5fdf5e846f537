"""One rank of PyTorch's differentiable collectives: reads cases as JSON, and prints their gradients."""

import json
import sys

import torch
import torch.distributed as dist
import torch.distributed.nn.functional as F

dist.init_process_group("gloo")
rank, size = dist.get_rank(), dist.get_world_size()
root = size - 1


def empty(shapes):
    return [torch.zeros(shape, dtype=torch.float64) for shape in shapes]


def rows(sender, receiver):
    return (2 * sender + receiver + 2) % 3


def stacked(x):
    """PyTorch's own min, max and product collectives have wrong gradients; its dense ones are right."""
    return torch.stack(F.all_gather(x))


CALLS = {
    "allReduce sum": lambda xs, _: [F.all_reduce(xs[0])],
    "allReduce avg": lambda xs, _: [F.all_reduce(xs[0], dist.ReduceOp.AVG)],
    "allReduce min": lambda xs, _: [stacked(xs[0]).amin(0)],
    "allReduce max": lambda xs, _: [stacked(xs[0]).amax(0)],
    "allReduce product": lambda xs, _: [stacked(xs[0]).prod(0)],
    "reduce sum": lambda xs, _: [F.reduce(xs[0], root)],
    "broadcast": lambda xs, _: [F.broadcast(xs[0], root)],
    "allGather": lambda xs, _: F.all_gather(xs[0]),
    "reduceScatter sum": lambda xs, out: [F.reduce_scatter(empty(out)[0], xs)],
    "gather": lambda xs, _: F.gather(xs[0], root),
    "scatter": lambda xs, out: [
        F.scatter(xs or [x.requires_grad_() for x in empty(out * size)], root)
    ],
    "allToAll": lambda xs, out: F.all_to_all(empty(out), xs),
    "allToAllSingle": lambda xs, out: [F.all_to_all_single(empty(out)[0], xs[0])],
    "allToAllSingle, uneven": lambda xs, out: [
        F.all_to_all_single(
            empty(out)[0],
            xs[0],
            [rows(r, rank) for r in range(size)],
            [rows(rank, r) for r in range(size)],
        )
    ],
}


def tensors(values, shapes):
    return [torch.tensor(v, dtype=torch.float64).reshape(shape) for v, shape in zip(values, shapes)]


def flat(values):
    return [x.flatten().tolist() for x in values]


results = {}
for name, case in json.loads(sys.argv[1]).items():
    xs = [x.requires_grad_() for x in tensors(case["inputs"], case["inputShapes"])]
    ys = CALLS[name](xs, case["outputShapes"])
    # Away from the root PyTorch returns tensors where Rankwise returns none: they count for nothing.
    weights = tensors(case["weights"], case["outputShapes"])
    sum((w * y * y).sum() for w, y in zip(weights or [0] * len(ys), ys)).backward()
    results[name] = {"value": flat(ys[: len(weights)]), "first": flat(x.grad for x in xs)}
print(json.dumps(results))
dist.barrier()
dist.destroy_process_group()
