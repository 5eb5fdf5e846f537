"""Makes the calls in a JSON file with PyTorch's Gloo, and writes this rank's results beside it."""

import json
import sys
from pathlib import Path

import torch
import torch.distributed as dist


def load(dtype, text):
    if not text:
        return torch.empty(0, dtype=dtype)
    return torch.frombuffer(bytearray.fromhex(text), dtype=dtype)


def run(call):
    dtype = getattr(torch, call["dtype"])
    x = [load(dtype, text) for text in call["inputs"][rank]]
    y = [torch.zeros(count, dtype=dtype) for count in call["outputs"][rank]]
    op, root = getattr(dist.ReduceOp, call["op"].upper()), call["root"]
    splits = call.get("splits")

    def ring():
        steps = [
            dist.P2POp(dist.isend, x[0], (rank + 1) % size),
            dist.P2POp(dist.irecv, y[0], (rank - 1) % size),
        ]
        for work in dist.batch_isend_irecv(steps):
            work.wait()

    {
        "allReduce": lambda: dist.all_reduce(x[0], op),
        "allReduceCoalesced": lambda: dist.all_reduce_coalesced(x, op),
        "reduce": lambda: dist.reduce(x[0], root, op),
        "broadcast": lambda: dist.broadcast(x[0], root),
        "allGather": lambda: dist.all_gather(y, x[0]),
        "allGatherSingle": lambda: dist.all_gather_single(y[0], x[0]),
        "gather": lambda: dist.gather(x[0], y or None, root),
        "scatter": lambda: dist.scatter(y[0], x or None, root),
        "reduceScatter": lambda: dist.reduce_scatter(y[0], x, op),
        "reduceScatterSingle": lambda: dist.reduce_scatter_single(y[0], x[0], op),
        "allToAll": lambda: dist.all_to_all(y, x),
        "allToAllSingle": lambda: dist.all_to_all_single(
            y[0], x[0], *(splits[rank] if splits else [])
        ),
        "batchSendRecv": ring,
    }[call["method"]]()
    return [
        result.view(torch.uint8).numpy().tobytes().hex() if len(result) else "" for result in y or x
    ]


dist.init_process_group("gloo")
rank, size = dist.get_rank(), dist.get_world_size()
path = Path(sys.argv[1])
results = [run(call) for call in json.loads(path.read_text())]
path.with_name(f"{rank}.json").write_text(json.dumps(results))
dist.barrier()
dist.destroy_process_group()
