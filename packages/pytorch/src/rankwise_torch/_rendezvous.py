"""The ranks' meeting through a store, in the protocol that @rankwise/core speaks."""

from __future__ import annotations

import contextlib
import hmac
import json
import os
import secrets
import socket
import time
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypedDict

from torch.distributed import DistBackendError, DistError, PrefixStore, Store, TCPStore

from ._addresses import kernel_identity, route_to
from ._errors import error_of, list_ranks

_ROUND_COUNT = "rankwise/lobbies"
_GRACE_SECONDS = 2


class _Position(TypedDict, total=False):
    route: str
    hostId: str


class Hello(_Position):
    version: int
    rank: int
    size: int
    backends: list[str]
    elastic: bool
    nonce: str
    proof: str
    host: str
    pid: int
    network: str


def _sign(purpose: str, text: str) -> bytes:
    token = os.fsencode(os.environ.get("RANKWISE_TOKEN", ""))
    return hmac.digest(token, f"rankwise {purpose} {text}".encode(), "sha256")


def process_of(hello: Hello) -> str:
    return f"host {hello['host']}, pid {hello['pid']}"


def _name_of(hello: Hello) -> str:
    return f"rank {hello['rank']} ({process_of(hello)})"


def _disagreement(own: Hello, other: Hello, holder: Hello | None) -> str | None:
    """Why `other` cannot join, if it cannot. `holder` has claimed its rank already."""
    for term in ("version", "size", "elastic", "backends"):
        mine, theirs = own[term], other.get(term, False)
        if mine != theirs:
            return (
                f'"{term}" differs: {_name_of(own)} has {mine}, but {_name_of(other)} has {theirs}.'
            )
    if other["proof"] != _sign("hello", other["nonce"]).hex():
        return (
            f"tokens differ between {_name_of(own)} and {_name_of(other)}. "
            "Set RANKWISE_TOKEN to the same value on every rank, or on none."
        )
    if holder:
        return f"two processes claim rank {other['rank']}: ({process_of(holder)}) and ({process_of(other)})."
    return None


def _rendezvous_error(message: str, ranks: list[int], **_: object) -> DistBackendError:
    """Takes a failure's fields, as the store holds them."""
    return error_of("ERR_DIST_RENDEZVOUS", f"Rendezvous failed: {message}", ranks)


def _route_of(store: Store) -> str | None:
    while isinstance(store, PrefixStore):
        store = store.underlying_store
    return route_to(store.host) if isinstance(store, TCPStore) else None


def _poll(is_done: Callable[[], object], deadline: float) -> bool:
    """PyTorch's stores cannot wait for either of two keys, nor be interrupted while they wait."""
    pause = 0.0005
    while not is_done():
        if time.monotonic() >= deadline:
            return False
        time.sleep(pause)
        pause = min(1.25 * pause, 0.1)
    return True


class Rendezvous:
    def __init__(self, store: Store, rank: int, size: int, timeout_ms: float) -> None:
        nonce, host = secrets.token_hex(16), socket.gethostname()
        self.hello = Hello(
            version=1,
            rank=rank,
            size=size,
            backends=["gloo-tcp"],
            elastic=False,
            nonce=nonce,
            proof=_sign("hello", nonce).hex(),
            host=host,
            pid=os.getpid(),
            network=" ".join([host, *kernel_identity()]),
        )
        if route := _route_of(store):
            self.hello["route"] = route
        if host_id := os.environ.get("RANKWISE_HOST_ID"):
            self.hello["hostId"] = host_id
        self.roster: list[Hello] = []
        self._store = store
        self._timeout_ms = timeout_ms
        self._deadline = time.monotonic() + timeout_ms / 1000
        self._round = 0
        self._attempt = ""
        self._welcomed: list[Hello] = []
        self._hellos_read = 0

    @property
    def secret(self) -> bytes:
        return _sign("secret", " ".join(hello["nonce"] for hello in self.roster))

    def meet(self) -> None:
        if self.hello["rank"] == 0:
            self._lead()
        else:
            self._follow()
        self._await([f"{self._attempt}/roster"], self._absent, "join the group")
        self.roster = self._get(f"{self._attempt}/roster")

    def exchange(self, name: str, text: str) -> list[str]:
        """Gives every rank's text."""
        keys = [f"{self._attempt}/exchange/{rank}/{name}" for rank in range(self.hello["size"])]
        collected = f"{self._attempt}/exchange/all/{name}"
        self._set(keys[self.hello["rank"]], text)
        did_not = f'send its "{name}"'
        if self.hello["rank"] == 0:
            self._await(keys, lambda: self._unset(keys), did_not)
            self._set(collected, [json.loads(each) for each in self._store.multi_get(keys)])
        self._await([collected], lambda: self._unset(keys), did_not)
        texts: list[str] = self._get(collected)
        return texts

    def leave(self) -> None:
        """Rank 0 may be the store's host, and so stays until the others have let go of it."""
        self._store.set(self._left_key(self.hello), "1")
        if self.hello["rank"] == 0:
            keys = [self._left_key(hello) for hello in self.roster]
            self._await(keys, lambda: self._unset(keys), "finish connecting")

    def abandon(self, reason: BaseException) -> None:
        """Tells the other ranks why this one gives up, unless they know of a failure already."""
        if not self._attempt:
            return
        with contextlib.suppress(DistError):
            message = f"{_name_of(self.hello)} gave up: {str(reason) or type(reason).__name__}"
            self._announce(self._attempt, message, [self.hello["rank"]])
            self._store.set(self._left_key(self.hello), "1")
            if self.hello["rank"] != 0:
                return

            def have_all_left() -> bool:
                while late := self._next_hello():
                    # One that has seen this attempt fail, and is back, should wait for the next.
                    if process_of(late) not in map(process_of, self._welcomed):
                        self._welcome(late)
                keys = [self._left_key(hello) for hello in self._welcomed]
                return len(keys) >= self.hello["size"] - 1 and self._store.check(keys)

            _poll(have_all_left, time.monotonic() + _GRACE_SECONDS)

    def _lead(self) -> None:
        self._round = self._store.add(_ROUND_COUNT, 1)
        self._attempt = f"rankwise/attempt/{self.hello['nonce']}"
        self._set(self._in_round("leader"), self.hello)
        by_rank = {0: self.hello}

        def is_full() -> bool:
            while other := self._next_hello():
                # It is welcomed even if it cannot join, so that it finds the failure.
                self._welcome(other)
                if problem := _disagreement(self.hello, other, by_rank.get(other["rank"])):
                    self._fail(problem, [other["rank"]])
                by_rank[other["rank"]] = other
            if self._store.check([next_leader := self._in_round("leader", later=1)]):
                rival: Hello = self._get(next_leader)
                problem = str(_disagreement(self.hello, rival, self.hello))
                self._announce(f"rankwise/attempt/{rival['nonce']}", problem, [0])
                self._fail(problem, [0])
            # Hellos beyond a full group are duplicates, and must not go unnoticed.
            return len(by_rank) == self.hello["size"] and self._tickets() == self._hellos_read

        self._until(is_full, self._absent, "join the group")
        self._set(f"{self._attempt}/roster", [by_rank[rank] for rank in sorted(by_rank)])

    def _follow(self) -> None:
        while not self._attempt:
            self._round = self._store.add(_ROUND_COUNT, 0)
            ticket = self._store.add(self._in_round("tickets"), 1)
            self._set(self._in_round(f"hello/{ticket}"), self.hello)
            welcome = self._in_round(f"welcome/{self.hello['nonce']}")
            if not self._poll_for_any([welcome, self._in_round("leader", later=1)]):
                message = f"rank 0 did not answer rank {self.hello['rank']} within {self._timeout_ms:.0f} ms."
                raise _rendezvous_error(message, [0])
            if self._store.check([welcome]):
                self._attempt = f"rankwise/attempt/{self._get(welcome)['nonce']}"

    def _poll_for_any(self, keys: Sequence[str]) -> bool:
        return _poll(lambda: any(self._store.check([key]) for key in keys), self._deadline)

    def _next_hello(self) -> Hello | None:
        key = self._in_round(f"hello/{self._hellos_read + 1}")
        if not self._store.check([key]):
            return None
        self._hellos_read += 1
        hello: Hello = self._get(key)
        return hello

    def _welcome(self, other: Hello) -> None:
        self._welcomed.append(other)
        self._set(self._in_round(f"welcome/{other['nonce']}"), self.hello)

    def _tickets(self) -> int:
        return self._store.add(self._in_round("tickets"), 0)

    def _absent(self) -> list[int]:
        keys = [self._in_round(f"hello/{ticket + 1}") for ticket in range(self._tickets())]
        present = {self._get(key)["rank"] for key in keys if self._store.check([key])}
        return [rank for rank in range(1, self.hello["size"]) if rank not in present]

    def _unset(self, keys: Sequence[str]) -> list[int]:
        return [rank for rank, key in enumerate(keys) if not self._store.check([key])]

    def _left_key(self, hello: Hello) -> str:
        return f"{self._attempt}/left/{hello['nonce']}"

    def _await(self, keys: list[str], late: Callable[[], list[int]], did_not: str) -> None:
        self._until(lambda: self._store.check(keys), late, did_not)

    def _until(
        self, is_done: Callable[[], bool], late: Callable[[], list[int]], did_not: str
    ) -> None:
        def step() -> bool:
            if self._store.check([key := f"{self._attempt}/failure"]):
                raise _rendezvous_error(**self._get(key))
            return is_done()

        if not _poll(step, self._deadline):
            ranks = late() or [0]
            self._fail(
                f"{list_ranks(ranks)} did not {did_not} within {self._timeout_ms:.0f} ms.", ranks
            )

    def _announce(self, attempt: str, message: str, ranks: list[int]) -> Any:
        """Gives the failure that stands, which is another if that came first."""
        failure = json.dumps({"message": message, "ranks": ranks})
        return json.loads(self._store.compare_set(f"{attempt}/failure", "", failure))

    def _fail(self, message: str, ranks: list[int]) -> NoReturn:
        raise _rendezvous_error(**self._announce(self._attempt, message, ranks))

    def _in_round(self, key: str, later: int = 0) -> str:
        return f"rankwise/lobby/{self._round + later}/{key}"

    def _get(self, key: str) -> Any:
        return json.loads(self._store.get(key))

    def _set(self, key: str, value: object) -> None:
        self._store.set(key, json.dumps(value))
