"""Written by `npm run generate` from gloo-tcp's ops.def. Edit that instead."""

from enum import IntEnum


class Method(IntEnum):
    ALL_REDUCE = 0
    ALL_REDUCE_COALESCED = 1
    REDUCE = 2
    BROADCAST = 3
    ALL_GATHER = 4
    ALL_GATHER_SINGLE = 5
    GATHER = 6
    SCATTER = 7
    REDUCE_SCATTER = 8
    REDUCE_SCATTER_SINGLE = 9
    ALL_TO_ALL = 10
    ALL_TO_ALL_SINGLE = 11
    BARRIER = 12
    BROADCAST_OBJECT = 13
    ALL_GATHER_OBJECT = 14
    GATHER_OBJECT = 15
    SCATTER_OBJECT = 16
    SEND_OBJECT = 17
    RECV_OBJECT = 18
    SEND = 19
    RECV = 20
    BATCH_SEND_RECV = 21
    CONNECT = 22
    CLOSE = 23
    SKIPPED = 24
    SCAN = 25
    SCAN_EXCLUSIVE = 26
    ALL_REDUCE_WITH_INDEX = 27
    ALL_GATHER_VARYING = 28
    ALL_TO_ALL_VARYING = 29
    ALL_TO_ALL_OBJECT = 30
    PROBE = 31
    MESSAGES = 32


class Op(IntEnum):
    SUM = 0
    AVG = 1
    PRODUCT = 2
    MIN = 3
    MAX = 4
    AND = 5
    OR = 6
    XOR = 7
    PREMUL_SUM = 8


DTYPES = (
    "float32",
    "float64",
    "float16",
    "bfloat16",
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "bool",
)
FAILURE_CODES = (
    "ERR_DIST_MISMATCH",
    "ERR_DIST_PEER_LOST",
    "ERR_DIST_TIMEOUT",
    "ERR_DIST_ABORTED",
    "ERR_DIST_BACKEND",
)
