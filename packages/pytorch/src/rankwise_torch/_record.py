"""A call, and the flat record in which the engine takes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from ._header import CALL
from ._ops import DTYPES, Method, Op

# The numbers of the two labels that this binding sets.
ANY_LABEL, REASON_LABEL = 1, 2


@dataclass(slots=True)
class Call:
    method: Method
    timeout_ms: float
    tensors: Sequence[Tensor] = ()
    input_count: int = 0
    root: int = 0
    views: bytes = b""
    dtype: int = DTYPES.index("uint8")
    op: int = Op.SUM
    factor: float = 1
    label: int = ANY_LABEL

    def explain(self, refusal: Exception) -> Exception:
        """The same error, with the call that it is about."""
        tensors = ", ".join(f"{list(each.shape)} {each.dtype}" for each in self.tensors[:8])
        more = ", ..." if len(self.tensors) > 8 else ""
        return type(refusal)(f"rankwise: {self.method.name.lower()}({tensors}{more}): {refusal}")


def pack(call: Call, group: int, ticket: int, is_blocking: bool) -> bytes:
    """The sequence number is 0, so that the engine gives the next."""
    return CALL.pack(
        CALL.size, CALL.size + len(call.views), group, 0, ticket, call.timeout_ms, call.factor,
        call.root, 0, len(call.tensors), call.input_count, call.label, call.method, call.dtype,
        call.op, False, is_blocking,
    ) + call.views  # fmt: skip
