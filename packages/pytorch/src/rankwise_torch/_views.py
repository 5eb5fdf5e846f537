"""Describes tensors as the views of a call's record."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from struct import pack

import torch
from torch import Tensor

from ._header import READ, VIEW, WRITTEN
from ._ops import DTYPES

_CODES = {getattr(torch, name): code for code, name in enumerate(DTYPES)}
_SAME_WIDTH = {1: torch.uint8, 2: torch.uint16}


def _in_engine_dtype(tensor: Tensor) -> Tensor:
    """The same memory, as pairs of floats or as bits."""
    if not tensor.is_cpu:
        raise NotImplementedError(
            f'a tensor is on {tensor.device}. Beside it, use a backend such as "cpu:rankwise,cuda:nccl"'
        )
    if tensor.layout is not torch.strided or tensor.is_quantized or tensor.is_nested:
        raise NotImplementedError("sparse, quantized and nested tensors are not supported")
    if tensor.is_complex():
        return torch.view_as_real(tensor)
    return tensor.view(_SAME_WIDTH[tensor.itemsize])


def can_reduce(tensor: Tensor, is_linear: bool) -> bool:
    return tensor.dtype in _CODES or (is_linear and tensor.is_complex())


def _overlapping(read: Sequence[Tensor], written: Sequence[Tensor]) -> list[int]:
    """Which of `read` would be written. The engine copies strided views, so those never are."""

    def span(tensor: Tensor) -> tuple[int, int]:
        start = tensor.data_ptr()
        return (start, start + tensor.nbytes) if tensor.is_contiguous() else (0, 0)

    spans = sorted(each for each in map(span, written) if each[0] < each[1])
    if any(one[1] > other[0] for one, other in pairwise(spans)):
        raise ValueError("two outputs share memory, as those of [tensor] * n do")
    return [
        index
        for index, (start, end) in enumerate(map(span, read))
        if (before := bisect_left(spans, (end,))) and start < min(end, spans[before - 1][1])
    ]


def _block_starts(tensor: Tensor, rows: Sequence[int]) -> list[int]:
    if tensor.dim() == 0 or sum(rows) != len(tensor) or min(rows) < 0:
        raise ValueError(f"the split sizes {rows} do not divide up the first dimension")
    row = tensor.numel() // max(len(tensor), 1)
    return [row * start for start in accumulate(rows, initial=0)]


def views_of(
    read: Sequence[Tensor],
    written: Sequence[Tensor],
    *,
    own_block: int | None = None,
    splits: Sequence[Sequence[int]] = (),
    peer: int = 0,
    tag: int = 0,
) -> tuple[bytes, int]:
    """Gives the views with their layouts, and the last one's dtype.

    The input may be the output's `own_block` at no cost. `splits` are each view's rows by rank.
    """
    given = [*read, *written]
    for index, tensor in enumerate(given):
        if not (tensor.dtype in _CODES and tensor.is_cpu and tensor.layout is torch.strided):
            given[index] = _in_engine_dtype(tensor)
    is_in_place = own_block is not None and (
        read[0].data_ptr() == written[0].data_ptr() + own_block * read[0].nbytes
    )
    copied = () if len(given) < 2 or is_in_place else _overlapping(read, written)

    views, layouts, dtype = [], b"", _CODES[torch.uint8]
    for index, tensor in enumerate(given):
        dtype = _CODES[tensor.dtype]
        access = READ if index < len(read) else WRITTEN
        axes: Sequence[tuple[int, int]] = ()
        if not tensor.is_contiguous():
            axes = list(zip(tensor.shape, tensor.stride(), strict=True))
            if access == WRITTEN and any(length > 1 and stride == 0 for length, stride in axes):
                raise ValueError("an output's elements share memory, as after expand(): clone it")
        elif index in copied:
            axes = [(tensor.numel(), 1)]
        starts = _block_starts(tensor, splits[index]) if splits else ()
        offset = (len(given) - index) * VIEW.size + len(layouts)
        if axes or starts:
            layouts += pack(f"={2 * len(axes) + len(starts)}q", *chain(*axes), *starts)
        address, count = tensor.data_ptr(), tensor.numel()
        views.append(
            VIEW.pack(address, count, peer, tag, offset, dtype, access, len(axes), bool(starts))
        )
    return b"".join(views) + layouts, dtype
