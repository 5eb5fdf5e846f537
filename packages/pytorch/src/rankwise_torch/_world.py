"""Makes the group that PyTorch asks for: a child of the default group, or else a new world."""

from __future__ import annotations

import functools
import hmac
import json
import operator
import os
import secrets
import socket
import sys
from typing import Any

from torch._C._distributed_c10d import _DistributedBackendOptions
from torch.distributed import DistBackendError, PrefixStore, Store

from . import Options
from ._addresses import configured_address, kernel_identity, reachable_address
from ._backend import milliseconds
from ._engine import Engine
from ._errors import error_of
from ._group import Group
from ._header import Config, Host, Peer, Ucx, checked, last_error, lib, text_of
from ._ops import Method
from ._record import Call
from ._rendezvous import Rendezvous, process_of

_default: Engine | None = None
"""The engine of PyTorch's default group, if that is Rankwise's."""


def open_group(group: _DistributedBackendOptions, options: Options) -> Group:
    global _default
    timeout_ms, members = milliseconds(group.timeout), group.global_ranks_in_group
    if members and _default and _default.handle:
        return _default.new_group(members, timeout_ms)
    if os.environ.get("RANKWISE_JOIN") == "1":
        raise NotImplementedError(
            "a PyTorch rank cannot join a running group, as RANKWISE_JOIN asks"
        )

    store = group.store if members else _as_node_sees_it(group.store)
    rendezvous = Rendezvous(store, group.group_rank, group.group_size, timeout_ms)
    try:
        world = _connect(rendezvous, options, timeout_ms)
    except BaseException as error:
        rendezvous.abandon(error)
        raise
    if not members:
        _default = world.engine
    return world


def _as_node_sees_it(store: Any) -> Store:
    """Takes PyTorch's own prefixes off the default group's store, and leaves the user's."""
    given: Store = store.underlying_store.underlying_store
    if not isinstance(given, PrefixStore):
        return given
    # PyTorch adds this one to a store that it opened. A prefix cannot be read, but it can be tried.
    key = f"rankwise/{secrets.token_hex(16)}"
    given.set(key, "")
    is_pytorchs = given.underlying_store.check([f"default_pg/{key}"])
    given.delete_key(key)
    return given.underlying_store if is_pytorchs else given


def _connect(rendezvous: Rendezvous, options: Options, timeout_ms: float) -> Group:
    rendezvous.meet()
    own = rendezvous.hello
    remote = [
        hello.get("route") for hello in rendezvous.roster if hello["network"] != own["network"]
    ]
    address = configured_address() or reachable_address(own.get("route"), remote)
    engine = Engine(address, own["rank"])
    try:
        world = engine.start(_configure(rendezvous, options, address, engine.port), timeout_ms)
        try:
            world.start(Call(Method.CONNECT, timeout_ms), is_blocking=True)
        except DistBackendError as cause:
            message = f"rank {own['rank']} could not connect to the other ranks: {cause}"
            raise error_of("ERR_DIST_RENDEZVOUS", message, vars(cause)["ranks"]) from None
        rendezvous.exchange("gloo-tcp/connected", "")
        rendezvous.leave()
    except BaseException:
        engine.stop()
        raise
    return world


def _configure(rendezvous: Rendezvous, options: Options, address: str, port: int) -> Config:
    rank = rendezvous.hello["rank"]
    folder = os.fsencode(os.environ.get("RANKWISE_SHM_DIR") or "/dev/shm")
    host = Host()
    checked(lib.rankwise_describe_host(folder if options.shared_memory else None, host))
    transport = _transport()
    if transport == "ucx" and lib.rankwise_describe_ucx(Ucx()) < 0:
        who = f"rank {rank} (host {rendezvous.hello['host']})"
        message = f"UCX was asked for, but {who} cannot use it: {last_error()}"
        raise error_of("ERR_DIST_BACKEND", message, [rank])
    kernel = kernel_identity()
    host_id = os.environ.get("RANKWISE_HOST_ID") or (
        " ".join(kernel) if all(kernel) else socket.gethostname()
    )
    own = {
        "wireVersion": host.wire_version,
        "binding": "PyTorch",
        "address": address,
        "port": port,
        "hostId": host_id,
        "sharedMemory": not host.shared_memory_error,
        "transport": transport,
        "cores": text_of(host.cores),
        "heartbeatTimeoutMs": milliseconds(options.heartbeat_timeout),
    }
    cards = [json.loads(card) for card in rendezvous.exchange("gloo-tcp/cards", json.dumps(own))]
    _check_agreement(cards)
    neighbours = [card for card in cards if card["hostId"] == host_id]
    if options.shared_memory and host.shared_memory_error and len(neighbours) > 1:
        problem = text_of(host.shared_memory_error)
        warning = f"rank {rank} uses {transport.upper()} instead of shared memory: {problem}"
        print(f"rankwise: {warning}", file=sys.stderr)

    hosts = {card["hostId"]: number for number, card in enumerate(cards)}
    peers = [
        Peer(
            card["address"].encode(),
            process_of(hello).encode(),
            hosts[card["hostId"]],
            card["port"],
            card["sharedMemory"],
        )
        for card, hello in zip(cards, rendezvous.roster, strict=True)
    ]
    cores = functools.reduce(operator.or_, (int(card["cores"], 16) for card in neighbours))
    return Config(
        rank=rank,
        world_size=len(peers),
        cores_on_host=cores.bit_count(),
        peers=(Peer * len(peers))(*peers),
        shared_memory_folder=folder,
        heartbeat_timeout_ms=max(card["heartbeatTimeoutMs"] for card in cards),
        key=tuple(hmac.digest(rendezvous.secret, b"gloo-tcp", "sha256")[:16]),
        ucx=transport == "ucx",
    )


def _transport() -> str:
    text = os.environ.get("RANKWISE_TRANSPORT", "")
    name = text.strip().lower() or "tcp"
    if name not in ("tcp", "ucx"):
        raise ValueError(f"RANKWISE_TRANSPORT must be tcp or ucx, not {text!r}")
    return name


_COMMON_FIELDS = (
    (
        "wireVersion",
        "wire protocol",
        "speaks version",
        "Install rankwise-torch and @rankwise/gloo-tcp of the same release everywhere",
    ),
    ("transport", "transport", "uses", "Give every rank the same RANKWISE_TRANSPORT"),
)


def _check_agreement(cards: list[dict[str, Any]]) -> None:
    for field, subject, verb, advice in _COMMON_FIELDS:
        for rank, card in enumerate(cards):
            if card[field] != cards[0][field]:
                message = (
                    f"the ranks differ in gloo-tcp's {subject}: rank 0 {verb} {cards[0][field]}, "
                    f"and rank {rank} {verb} {card[field]}. {advice}"
                )
                raise error_of("ERR_DIST_RENDEZVOUS", message, [0, rank])
