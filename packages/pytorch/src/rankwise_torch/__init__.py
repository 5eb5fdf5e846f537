"""Rankwise as a PyTorch backend: `torch.distributed.init_process_group("rankwise")`.

Every `import torch` runs this module, so it loads nothing else until a group is made.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch._C._distributed_c10d import Backend, _DistributedBackendOptions

__all__ = ["Options", "register"]

_OLDEST_PYTORCH = (2, 14)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What `init_process_group` takes as `pg_options`."""

    shared_memory: bool = True
    """Whether ranks on one host talk through shared memory."""

    heartbeat_timeout: timedelta = timedelta(seconds=30)
    """How long a rank may be silent before it counts as lost."""

    def __post_init__(self) -> None:
        if not isinstance(self.shared_memory, bool):
            raise TypeError(f"shared_memory must be True or False, not {self.shared_memory!r}")
        if not isinstance(self.heartbeat_timeout, timedelta):
            raise TypeError(
                f"heartbeat_timeout must be a timedelta, not {self.heartbeat_timeout!r}"
            )
        if not timedelta(milliseconds=1) <= self.heartbeat_timeout <= timedelta(days=365):
            raise ValueError("heartbeat_timeout must be from a millisecond to a year")


def register() -> None:
    """Tells PyTorch of the backend. Only a program without the package's entry points needs it."""
    import torch.distributed as dist

    if dist.is_available():
        dist.Backend.register_backend("rankwise", _create, extended_api=True, devices=["cpu"])


def _create(group: _DistributedBackendOptions, options: object) -> Backend:
    import torch

    if tuple(map(int, re.findall(r"\d+", torch.__version__)[:2])) < _OLDEST_PYTORCH:
        needed = ".".join(map(str, _OLDEST_PYTORCH))
        raise RuntimeError(
            f"the rankwise backend needs PyTorch {needed} or later, but this is {torch.__version__}"
        )

    from ._backend import RankwiseBackend
    from ._world import open_group

    # Under "cpu:rankwise,cuda:nccl" the options may be the other backend's.
    return RankwiseBackend(
        open_group(group, options if isinstance(options, Options) else Options())
    )
