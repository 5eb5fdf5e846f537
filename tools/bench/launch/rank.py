"""One rank of the launch benchmark, in PyTorch."""

import torch.distributed as dist

dist.init_process_group("gloo")
dist.barrier()
dist.destroy_process_group()
with open("/proc/self/status") as status:
    print(next(line for line in status if line.startswith("VmHWM")), end="")
