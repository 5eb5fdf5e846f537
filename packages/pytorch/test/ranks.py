"""Runs the scenarios of one module, named on stdin, each on newly forked ranks.

PyTorch takes seconds to import, so that is done once. Each answer is a line of JSON.
"""

import contextlib
import importlib
import json
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import time
import traceback
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist

LIMIT_SECONDS = 90


def scenario(ranks=3, *, killed=(), init=True, **options):
    """The function gets its rank. `killed` are the ranks that must end by a signal."""

    def mark(function):
        function.settings = (ranks, killed, init, options)
        return function

    return mark


@contextlib.contextmanager
def raises(kind, pattern, **attributes):
    try:
        yield
    except kind as error:
        assert re.search(pattern, str(error), re.DOTALL), f"{error!r} does not match {pattern!r}"
        assert {name: getattr(error, name) for name in attributes} == attributes, vars(error)
    else:
        raise AssertionError(f"no {kind.__name__} that matches {pattern!r}")


def equal(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def folder():
    """One that the scenario's ranks share."""
    return Path(os.environ["SCENARIO_FOLDER"])


def await_files(*names):
    while not all((folder() / name).exists() for name in names):
        time.sleep(0.01)


def join(rank, size, backend="rankwise", store="store", **options):
    options = {"timeout": timedelta(seconds=2 * LIMIT_SECONDS), **options}
    dist.init_process_group(
        backend, f"file://{folder()}/{store}", rank=rank, world_size=size, **options
    )


def run_rank(function, rank):
    os.setpgid(0, 0)
    os.dup2(2, 1)
    size, _, init, options = function.settings
    try:
        if init:
            join(rank, size, **options)
        function(rank)
    except BaseException:
        (folder() / f"error-{rank}").write_text(f"rank {rank}: {traceback.format_exc()}")
        raise


def run(function):
    size, killed, *_ = function.settings
    ranks = [
        multiprocessing.get_context("fork").Process(target=run_rank, args=(function, rank))
        for rank in range(size)
    ]
    for process in ranks:
        process.start()
    deadline = time.monotonic() + LIMIT_SECONDS
    # Not join(), which waits for a pipe that a rank's own children keep open.
    while any(process.is_alive() for process in ranks) and time.monotonic() < deadline:
        time.sleep(0.01)
    problems = [path.read_text() for path in sorted(folder().glob("error-*"))]
    for rank, process in enumerate(ranks):
        if process.exitcode != (-signal.SIGKILL if rank in killed else 0):
            problems.append(f"rank {rank} has the exit code {process.exitcode}")
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return problems


if __name__ == "__main__":
    equal(torch.ones(1), torch.ones(1))  # Its first use imports for a second.
    module = importlib.import_module(f"scenarios.{sys.argv[1]}")
    for line in sys.stdin:
        with tempfile.TemporaryDirectory() as os.environ["SCENARIO_FOLDER"]:
            print(json.dumps(run(getattr(module, line.strip()))), flush=True)
