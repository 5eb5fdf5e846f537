"""Prints the dense tensors of a checkpoint as JSON, reading its shards with `safetensors`."""

import json
import sys
from pathlib import Path

import numpy as np
from safetensors import safe_open

folder = Path(sys.argv[1])
manifest = json.loads((folder / "rankwise-checkpoint.json").read_text())
dense = {}
for name, tensor in manifest["tensors"].items():
    dense[name] = np.full(tensor["shape"], np.nan, np.float32)
    for block in tensor["blocks"]:
        with safe_open(
            folder / manifest["save"] / f"rank-{block['shard']}.safetensors", "np"
        ) as shard:
            assert shard.metadata()["version"] == "1"
            where = tuple(slice(at, at + n) for at, n in zip(block["offset"], block["shape"]))
            dense[name][where] = shard.get_tensor(name)
print(json.dumps({name: values.tolist() for name, values in dense.items()}))
