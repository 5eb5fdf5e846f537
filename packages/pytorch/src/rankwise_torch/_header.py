"""rankwise.h for ctypes. A foreign call lets go of the GIL."""

import ctypes as c
from collections.abc import Sequence
from pathlib import Path
from struct import Struct
from typing import Any, ClassVar

from ._errors import error_of

OK, ENDED, PENDING = 0, 1, 2
INVALID_ARGUMENT = -1
EVENT_ENDED = 0
READ, WRITTEN = 1, 2
ANY_RANK = -1
ANY_LABEL = b"\xff"

# Packing bytes takes a fraction of the time that filling in a ctypes structure does.
CALL = Struct("=IIQQQddIIIIHBBBBBx")
VIEW = Struct("=QQiIIBBBB")


class Sized(c.Structure):
    _fields_: ClassVar[Sequence[tuple[str, Any]]] = (("size", c.c_uint32),)

    def __init__(self, **fields: object) -> None:
        super().__init__(size=c.sizeof(self), **fields)


class Host(Sized):
    _fields_ = (
        ("wire_version", c.c_uint32),
        ("kernel", c.c_char_p),
        ("kernels", c.c_char_p),
        ("cores", c.c_char_p),
        ("shared_memory_error", c.c_char_p),
        ("single_copy", c.c_int32),
        ("cpu_quota", c.c_double),
    )


class Ucx(Sized):
    _fields_ = (("version", c.c_char_p), ("devices", c.c_char_p))


class Peer(c.Structure):
    _fields_ = (
        ("address", c.c_char_p),
        ("location", c.c_char_p),
        ("host", c.c_int32),
        ("port", c.c_uint16),
        ("shared_memory", c.c_uint8),
    )


class Config(Sized):
    _fields_ = (
        ("rank", c.c_int32),
        ("world_size", c.c_int32),
        ("cores_on_host", c.c_int32),
        ("peers", c.POINTER(Peer)),
        ("shared_memory_folder", c.c_char_p),
        ("heartbeat_timeout_ms", c.c_double),
        ("key", c.c_uint8 * 16),
        ("ucx", c.c_int32),
        ("max_object_bytes", c.c_uint64),
        ("notify", c.c_void_p),
        ("context", c.c_void_p),
    )


class Failure(Sized):
    _fields_ = (
        ("code", c.c_uint32),
        ("id", c.c_uint64),
        ("message", c.c_char_p),
        ("ranks", c.POINTER(c.c_int32)),
        ("rank_count", c.c_uint32),
    )


class Outcome(Sized):
    """`rankwise_request`."""

    _fields_ = (
        ("has_received", c.c_int32),
        ("failure", c.POINTER(Failure)),
        ("call", c.c_void_p),
    )


class Event(Sized):
    _fields_ = (
        ("kind", c.c_uint32),
        ("request", c.c_void_p),
        ("user", c.c_uint64),
        ("group", c.c_uint64),
        ("rank", c.c_int32),
        ("failure", c.c_void_p),
        ("bytes", c.c_void_p),
        ("byte_count", c.c_size_t),
    )


lib = c.CDLL(str(Path(__file__).with_name("librankwise.so")))
lib.rankwise_last_error.restype = c.c_char_p
lib.rankwise_describe_host.argtypes = (c.c_char_p, c.POINTER(Host))
lib.rankwise_describe_ucx.argtypes = (c.POINTER(Ucx),)
lib.rankwise_listen.argtypes = (c.c_char_p, c.POINTER(c.c_void_p), c.POINTER(c.c_uint16))
lib.rankwise_start.argtypes = (c.c_void_p, c.POINTER(Config))
lib.rankwise_destroy.argtypes = (c.c_void_p,)
lib.rankwise_destroy.restype = None
lib.rankwise_announce_exit.argtypes = (c.c_void_p,)
lib.rankwise_open.argtypes = (c.c_void_p, c.c_uint64, c.POINTER(c.c_int32), c.c_uint32)
lib.rankwise_fail.argtypes = (c.c_void_p, c.c_uint64, c.POINTER(Failure))
lib.rankwise_set_label.argtypes = (c.c_void_p, c.c_uint16, c.c_char_p, c.c_size_t)
lib.rankwise_submit.argtypes = (c.c_void_p, c.c_char_p, c.POINTER(c.c_void_p))
lib.rankwise_wait.argtypes = (c.c_void_p, c.c_void_p)
lib.rankwise_release.argtypes = (c.c_void_p, c.c_void_p)
lib.rankwise_poll.argtypes = (c.c_void_p, c.POINTER(Event))
lib.rankwise_wait_for_event.argtypes = (c.c_void_p,)


def text_of(string: bytes) -> str:
    return string.decode(errors="replace")


def last_error() -> str:
    return text_of(lib.rankwise_last_error())


def checked(status: int) -> int:
    if status < 0:
        raise error_of("ERR_DIST_BACKEND", last_error())
    return status
