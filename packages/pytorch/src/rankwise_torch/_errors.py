"""Rankwise's failures, as PyTorch's exception class."""

from collections.abc import Iterable

from torch.distributed import DistBackendError

_MOST_RANKS_LISTED = 16


def error_of(code: str, message: str, ranks: Iterable[int] = ()) -> DistBackendError:
    """`code` and `ranks` are what a Node rank's `DistError` has as `code` and `worldRanks`."""
    error = DistBackendError(f"{code}: {message}")
    vars(error).update(code=code, ranks=list(ranks))
    return error


def list_ranks(ranks: list[int]) -> str:
    listed = ", ".join(map(str, ranks[:_MOST_RANKS_LISTED]))
    more = len(ranks) - _MOST_RANKS_LISTED
    return f"rank{'s' * (len(ranks) > 1)} {listed}" + (f" and {more} more" if more > 0 else "")
