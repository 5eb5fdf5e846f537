"""What PyTorch builds on a backend, against the same model in one process."""

import copy

import torch
import torch._dynamo
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
import torch.distributed.checkpoint as checkpoint
import torch.distributed.nn.functional as differentiable
from ranks import equal, folder, scenario
from torch import nn
from torch.distributed.algorithms import Join
from torch.distributed.algorithms.ddp_comm_hooks import default_hooks, powerSGD_hook
from torch.distributed.checkpoint.state_dict import get_model_state_dict, set_model_state_dict
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.optim import ZeroRedundancyOptimizer
from torch.distributed.pipelining import PipelineStage, Schedule1F1B, ScheduleGPipe
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from torch.nn.parallel import DistributedDataParallel as DDP
from torch.testing import assert_close

WIDTH = 12


def model_of(seed=0):
    torch.manual_seed(seed)
    return nn.Sequential(
        *(layer for _ in range(4) for layer in (nn.Linear(WIDTH, WIDTH), nn.Tanh()))
    )


def batch(rank, step):
    return torch.randn(4, WIDTH, generator=torch.Generator().manual_seed(100 * step + rank))


def train(model, losses, optimizer=None, steps=4):
    """`losses` gives a step's loss."""
    optimizer = optimizer or torch.optim.SGD(model.parameters(), lr=0.5, momentum=0.9)
    for step in range(steps):
        optimizer.zero_grad()
        losses(model, step).backward()
        optimizer.step()
    return [
        each.full_tensor() if isinstance(each, DTensor) else each for each in model.parameters()
    ]


def loss_on(*ranks):
    return lambda model, step: (
        sum(model(batch(rank, step)).square().mean() for rank in ranks) / len(ranks)
    )


def locally(size):
    return train(model_of(), loss_on(*range(size)))


@scenario()
def ddp(rank):
    for options in (
        {},
        {"bucket_cap_mb": 0.0001, "gradient_as_bucket_view": True},
        {"static_graph": True},
    ):
        assert_close(train(DDP(model_of(seed=rank), **options), loss_on(rank)), locally(3))


@scenario()
def ddp_with_unused_parameters(rank):
    class Branches(nn.Module):
        def __init__(self):
            super().__init__()
            self.branches = nn.ModuleList(model_of(seed) for seed in range(4))

        def forward(self, x, branch):
            return self.branches[branch](x).square().mean()

    trained = train(
        DDP(Branches(), find_unused_parameters=True), lambda m, step: m(batch(rank, step), rank)
    )
    assert_close(
        trained, train(Branches(), lambda m, step: sum(m(batch(r, step), r) for r in range(3)) / 3)
    )


@scenario()
def ddp_with_sparse_gradients(rank):
    def embedding():
        torch.manual_seed(0)
        return nn.Embedding(8, 4, sparse=True)

    def loss_of(*ranks):
        return lambda m, step: (
            sum(m(torch.tensor([r, step])).square().sum() for r in ranks) / len(ranks)
        )

    assert_close(train(DDP(embedding()), loss_of(rank)), train(embedding(), loss_of(0, 1, 2)))


@scenario()
def ddp_hooks(rank):
    # With all of a matrix's rank PowerSGD loses nothing. It has a bucket for each layer.
    power = powerSGD_hook.PowerSGDState(
        None,
        matrix_approximation_rank=WIDTH,
        start_powerSGD_iter=2,
        min_compression_rate=0,
        orthogonalization_epsilon=1e-12,
    )
    for state, hook, tolerance in [
        (None, default_hooks.allreduce_hook, 1e-6),
        (None, default_hooks.fp16_compress_hook, 1e-3),
        (power, powerSGD_hook.powerSGD_hook, 1e-3),
    ]:
        model = DDP(model_of(), bucket_cap_mb=0.0005)
        model.register_comm_hook(state, hook)
        expected = train(model_of(), loss_on(0, 1, 2), steps=12)
        assert_close(train(model, loss_on(rank), steps=12), expected, atol=tolerance, rtol=0)
    assert len(power.q_memory_dict) > 2


@scenario()
def join_with_uneven_inputs(rank):
    model = DDP(model_of())
    with Join([model]):
        trained = train(model, loss_on(rank), steps=2 + rank)

    def loss(model, step):
        ranks = [r for r in range(3) if step < 2 + r]
        return loss_on(*ranks)(model, step) * len(ranks) / 3

    assert_close(trained, train(model_of(), loss))


@scenario()
def zero(rank):
    model, local = DDP(model_of()), model_of()
    optimizer = ZeroRedundancyOptimizer(model.parameters(), torch.optim.Adam, lr=0.01)
    adam = torch.optim.Adam(local.parameters(), lr=0.01)
    assert_close(train(model, loss_on(rank), optimizer), train(local, loss_on(0, 1, 2), adam))
    optimizer.consolidate_state_dict(0)
    if rank == 0:
        assert_close(optimizer.state_dict()["state"], adam.state_dict()["state"])


def sharded(mesh, seed=0):
    model = model_of(seed)
    for module in (*model[::2], model):
        fully_shard(module, mesh=mesh)
    return model


@scenario(4)
def fsdp2(rank):
    for shape, names in [((4,), None), ((2, 2), ("replicate", "shard"))]:
        mesh = init_device_mesh("cpu", shape, mesh_dim_names=names)
        assert_close(train(sharded(mesh), loss_on(rank)), locally(4))


@scenario(4)
def tensor_parallel_inside_fsdp2(rank):
    mesh = init_device_mesh("cpu", (2, 2), mesh_dim_names=("data", "tensor"))
    plan = {
        "0": ColwiseParallel(),
        "2": RowwiseParallel(),
        "4": ColwiseParallel(),
        "6": RowwiseParallel(),
    }
    model = fully_shard(parallelize_module(model_of(), mesh["tensor"], plan), mesh=mesh["data"])
    assert_close(train(model, loss_on(rank // 2)), locally(2))


@scenario()
def dtensor_redistributes(rank):
    mesh, whole = init_device_mesh("cpu", (3,)), torch.arange(35.0).view(7, 5)
    placements = [Shard(0), Shard(1), Replicate()]
    for source in placements:
        tensor = distribute_tensor(whole if rank == 0 else torch.zeros(7, 5), mesh, [source])
        equal((tensor @ tensor.T).full_tensor(), whole @ whole.T)
        for target in placements:
            equal(tensor.redistribute(mesh, [target]).full_tensor(), whole)
    for target in placements:
        partial = DTensor.from_local(whole * rank, mesh, [Partial()])
        equal(partial.redistribute(mesh, [target]).full_tensor(), 3 * whole)


@scenario()
def functional_collectives(rank):
    world, parts = dist.group.WORLD, [batch(r, 0).T.round() for r in range(3)]
    own = parts[rank]

    def check(actual, expected):
        equal(functional.wait_tensor(actual) + 0, expected)

    check(functional.all_reduce(own, "sum", world), sum(parts))
    check(functional.broadcast(own, 1, world), parts[1])
    check(functional.all_gather_single(own, 1, world), torch.cat(parts, 1))
    check(functional.reduce_scatter_single(own, "sum", 0, world), sum(parts).chunk(3)[rank])
    check(
        functional.all_to_all_single(own.contiguous(), None, None, world),
        torch.cat([x.chunk(3)[rank] for x in parts]),
    )
    check(functional.permute_tensor(own.flatten(), [1, 2, 0], world), parts[rank - 1].flatten())
    for actual in functional.all_reduce_coalesced([own, own.double()], "max", world):
        check(actual, torch.stack(parts).amax(0).to(actual.dtype))
    compiled = torch.compile(
        lambda x: functional.all_reduce(x * 2, "sum", world) + 1, backend="aot_eager"
    )
    check(compiled(own), 2 * sum(parts) + 1)

    x = own.clone().requires_grad_()
    (torch.cat(differentiable.all_gather(x)) * (rank + 1)).sum().backward()
    equal(x.grad, torch.full_like(x, 6))


@scenario(4)
def pipelining(rank):
    inputs, targets = batch(0, 0).repeat(2, 1) + torch.arange(8.0)[:, None], torch.ones(8, WIDTH)
    local = model_of()
    nn.functional.mse_loss(local(inputs), targets).backward()
    for kind in (ScheduleGPipe, Schedule1F1B):
        part = copy.deepcopy(model_of()[2 * rank : 2 * rank + 2])
        schedule = kind(
            PipelineStage(part, rank, 4, torch.device("cpu")), 4, loss_fn=nn.functional.mse_loss
        )
        schedule.step(*[inputs] * (rank == 0), **({"target": targets} if rank == 3 else {}))
        assert_close(part[0].weight.grad, local[2 * rank].weight.grad)


@scenario(4)
def distributed_checkpoints(rank):
    saved = sharded(init_device_mesh("cpu", (4,)))
    expected = train(saved, loss_on(rank))
    checkpoint.save(get_model_state_dict(saved), checkpoint_id=folder() / "now")
    checkpoint.async_save(get_model_state_dict(saved), checkpoint_id=folder() / "later").result()
    for name in ("now", "later"):
        loaded = sharded(
            init_device_mesh("cpu", (2, 2), mesh_dim_names=("replicate", "shard")), seed=1
        )
        checkpoint.load(state := get_model_state_dict(loaded), checkpoint_id=folder() / name)
        set_model_state_dict(loaded, state)
        equal([each.full_tensor() for each in loaded.parameters()], expected)
