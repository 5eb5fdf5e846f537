"""Runs the CPU tests of the distributed_test.py that PyTorch ships, and prints the outcomes as JSON."""

import ast
import inspect
import json
import multiprocessing
import os
import re
import sys
import tempfile
import types
import unittest

folder = tempfile.TemporaryDirectory()
os.environ.update(BACKEND="rankwise", WORLD_SIZE="4", INIT_METHOD=f"file://{folder.name}/store")

# PyTorch's tests import this package, which conda-forge lacks, and these ones make no use of it.
sys.modules["expecttest"] = types.ModuleType("expecttest")
vars(sys.modules["expecttest"]).update(TestCase=unittest.TestCase, ACCEPT=False)

import torch._dynamo  # noqa: E402, F401
from torch.testing._internal import common_distributed, common_utils  # noqa: E402

for feature in ("plugin", "ddp", "subgroup"):
    common_distributed.DistTestCases.backend_feature[feature].add("rankwise")

# Many tests are kept for Gloo or MPI by name, since PyTorch's other backends take no CPU tensors.
FOR_CPU_BACKENDS = re.compile("gloo|mpi", re.IGNORECASE)
skip_if = common_utils.skip_but_pass_in_sandcastle_if


def skip_unless_for_cpu_backends(condition, reason):
    return skip_if(condition and not FOR_CPU_BACKENDS.search(reason), reason)


common_utils.skip_but_pass_in_sandcastle_if = skip_unless_for_cpu_backends
common_utils.skip_but_pass_in_sandcastle = lambda reason: skip_unless_for_cpu_backends(True, reason)

from torch.testing._internal.distributed.distributed_test import (  # noqa: E402
    DistributedTest,
    TestDistBackend,
)


class Tests(TestDistBackend, DistributedTest._DistTestBase):
    def setUp(self):
        super().setUp()
        # PyTorch's own runner would import it anew for each rank of each test.
        self._start_processes(multiprocessing.get_context("fork").Process)


def needs_gpu():
    tree = ast.parse(inspect.getsource(inspect.getmodule(TestDistBackend)))
    return {
        node.name
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
        and any("_gpu" in ast.unparse(each) for each in node.decorator_list)
    }


def outcome_of(name, size=4):
    if name.startswith("test_monitored_barrier_"):
        return ["skipped", "It is for Gloo alone, and matches Gloo's sentences"]
    os.environ["WORLD_SIZE"] = str(size)
    result = unittest.TestResult()
    unittest.TestSuite([Tests(name)]).run(result)
    if size == 4 and result.skipped and "small world size" in result.skipped[0][1]:
        return outcome_of(name, 8)
    for kind, cases in {
        "failed": result.errors + result.failures,
        "skipped": result.skipped,
    }.items():
        if cases:
            return [kind, cases[0][1]]
    return ["passed", ""]


if __name__ == "__main__":
    names = sys.argv[1:] or sorted(set(unittest.TestLoader().getTestCaseNames(Tests)) - needs_gpu())
    report = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    print(json.dumps({name: outcome_of(name) for name in names}), file=report, flush=True)
