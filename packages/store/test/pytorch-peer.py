"""Evaluates one Python expression a line against real PyTorch stores, and prints each as JSON."""

import json
import sys
from datetime import timedelta

from torch.distributed import FileStore, HashStore, PrefixStore, TCPStore

scope = {
    "FileStore": FileStore,
    "HashStore": HashStore,
    "PrefixStore": PrefixStore,
    "TCPStore": TCPStore,
    "timedelta": timedelta,
}

for line in sys.stdin:
    try:
        reply = {"value": eval(line, scope)}
    except Exception as error:
        reply = {"error": f"{type(error).__name__}: {error}"}
    print(
        json.dumps(reply, default=lambda v: v.decode() if isinstance(v, bytes) else None),
        flush=True,
    )
