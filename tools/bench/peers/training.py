"""One PyTorch rank of the training benchmark. It carries out a task that ../training/jobs.js describes."""

import json
import sys
import time
from typing import Literal, NotRequired, TypedDict

import torch
import torch.distributed as dist
from torch import nn


class Layer(TypedDict):
    type: Literal["dense", "conv2d", "maxPooling2d", "flatten"]
    units: NotRequired[int]
    filters: NotRequired[int]
    kernelSize: NotRequired[int]
    poolSize: NotRequired[int]
    activation: NotRequired[Literal["relu", "linear", "softmax"]]


class Workload(TypedDict):
    """The fields of ../training/workloads.js that PyTorch needs."""

    inputShape: list[int]
    layers: list[Layer]
    loss: Literal["meanSquaredError", "categoricalCrossentropy"]
    learningRate: float
    batch: int
    warmUpSteps: int
    steps: int


class Setup(TypedDict):
    ranks: int


class Result(TypedDict):
    times: list[float]
    parameters: int


def new_layer(layer: Layer, inputs: int) -> nn.Module:
    match layer["type"]:
        case "dense":
            return nn.Linear(inputs, layer["units"])
        case "conv2d":
            return nn.Conv2d(inputs, layer["filters"], layer["kernelSize"])
        case "maxPooling2d":
            return nn.MaxPool2d(layer["poolSize"])
        case "flatten":
            return nn.Flatten()
    raise ValueError(f"Unknown layer {layer['type']}")


def new_model(layers: list[Layer], sample: torch.Tensor) -> nn.Module:
    """A last softmax is left out, because PyTorch's cross-entropy includes it."""
    model = nn.Sequential()
    for layer in layers:
        model.append(new_layer(layer, inputs=model(sample).shape[1]))
        if layer.get("activation") == "relu":
            model.append(nn.ReLU())
    return model


class Trainer:
    def __init__(self, workload: Workload, ranks: int) -> None:
        rows = torch.arange(dist.get_rank(), workload["batch"], ranks)
        channels_last = torch.empty(len(rows), *workload["inputShape"]).uniform_(-1, 1)
        self.xs = channels_last.movedim(-1, 1).contiguous()
        self.criterion: nn.Module
        if workload["loss"] == "meanSquaredError":
            self.criterion, self.ys = nn.MSELoss(), self.xs
        else:
            self.criterion, self.ys = nn.CrossEntropyLoss(), rows % workload["layers"][-1]["units"]
        model = new_model(workload["layers"], self.xs[:1])
        self.model = nn.parallel.DistributedDataParallel(model) if ranks > 1 else model
        self.optimizer = torch.optim.Adam(model.parameters(), lr=workload["learningRate"])
        self.times: list[float] = []

    def step(self) -> None:
        start = time.perf_counter()
        self.optimizer.zero_grad()
        self.criterion(self.model(self.xs), self.ys).backward()
        self.optimizer.step()
        self.times.append(1000 * (time.perf_counter() - start))

    def result(self, warm_up_steps: int) -> Result:
        parameters = sum(parameter.numel() for parameter in self.model.parameters())
        return {"times": self.times[warm_up_steps:], "parameters": parameters}


def main(workload: Workload, setups: list[Setup]) -> None:
    rank = dist.get_rank()
    trainers = [
        Trainer(workload, setup["ranks"]) if rank < setup["ranks"] else None for setup in setups
    ]
    for _ in range(workload["warmUpSteps"] + workload["steps"]):
        for trainer in trainers:
            dist.barrier()
            if trainer:
                trainer.step()
    if rank == 0:
        print(
            json.dumps([trainer.result(workload["warmUpSteps"]) for trainer in trainers if trainer])
        )


task = json.loads(sys.argv[1])
torch.manual_seed(1)
torch.set_num_threads(1)
dist.init_process_group("gloo")
main(task["workload"], task["setups"])
dist.destroy_process_group()
