"""Where this process stands in the network, and the address that it listens on."""

import contextlib
import fcntl
import ipaddress
import os
import re
import socket
import struct
from collections.abc import Sequence
from pathlib import Path

_LOOPBACK = "127.0.0.1"
# Reserved for documentation, so only a default route leads to them.
_FAR_AWAY = ("192.0.2.1", "2001:db8::1")
# From Linux's sockios.h and if.h. A `struct ifreq` holds a name, and then the flags or the address.
_SIOCGIFFLAGS, _SIOCGIFADDR, _IFF_RUNNING = 0x8913, 0x8915, 0x40
_IFREQ_FLAGS, _IFREQ_ADDRESS = struct.Struct("16sH22x"), struct.Struct("20x4s16x")


def kernel_identity() -> tuple[str, str]:
    """Equal for processes under one kernel and one network stack."""
    boot = namespace = ""
    with contextlib.suppress(OSError):
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    with contextlib.suppress(OSError):
        namespace = os.readlink("/proc/self/ns/net")
    return boot, namespace


def route_to(host: str) -> str | None:
    """The local address of a connection to `host`. Connecting a UDP socket sends nothing."""
    with contextlib.suppress(OSError):
        for family, kind, _, _, address in socket.getaddrinfo(host, 9, type=socket.SOCK_DGRAM):
            with contextlib.suppress(OSError), socket.socket(family, kind) as probe:
                probe.connect(address)
                return str(probe.getsockname()[0])
    return None


def _is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback


def _own_address() -> str | None:
    host = os.environ.get("RANKWISE_LOCAL_ADDR")
    if not host:
        return None
    address = None
    with contextlib.suppress(OSError, UnicodeError):
        address = str(socket.getaddrinfo(host, None)[0][4][0])
    if address in (None, "0.0.0.0", "::"):
        expected = "one of this host's IP addresses, or a host name for one"
        raise ValueError(f"RANKWISE_LOCAL_ADDR must be {expected}, not {host!r}")
    assert address
    # Debian maps a host's own name to 127.0.1.1, where no other host could reach it.
    return (
        None if _is_loopback(address) and host != address and "localhost" not in host else address
    )


def _address_of_interface(name: str) -> str | None:
    """IPv4 first, and no link-local IPv6 address, which means nothing to another host."""
    request = _IFREQ_FLAGS.pack(os.fsencode(name), 0)
    with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        if not _IFREQ_FLAGS.unpack(fcntl.ioctl(probe, _SIOCGIFFLAGS, request))[1] & _IFF_RUNNING:
            return None
        with contextlib.suppress(OSError):
            (packed,) = _IFREQ_ADDRESS.unpack(fcntl.ioctl(probe, _SIOCGIFADDR, request))
            return socket.inet_ntoa(packed)
        for line in Path("/proc/net/if_inet6").read_text().splitlines():
            digits, *_, owner = line.split()
            address = ipaddress.IPv6Address(int(digits, 16))
            if owner == name and not address.is_link_local:
                return str(address)
    return None


def configured_address() -> str | None:
    """The address that the user chose, if any. Of Gloo's list of interfaces, it is the first's."""
    if own := _own_address():
        return own
    names = re.findall(r"[^\s,]+", os.environ.get("GLOO_SOCKET_IFNAME", ""))
    addresses = [_address_of_interface(name) for name in names]
    if None in addresses:
        known = ", ".join(name for _, name in socket.if_nameindex())
        raise ValueError(
            f"GLOO_SOCKET_IFNAME's interface {names[addresses.index(None)]!r} has no usable "
            f"address on host {socket.gethostname()}, which has {known}"
        )
    return next(iter(addresses), None)


def reachable_address(route: str | None, remote_routes: Sequence[str | None]) -> str:
    """`remote_routes` are those of the ranks on other hosts."""
    if not remote_routes:
        return _LOOPBACK
    if route and not _is_loopback(route):
        return route
    for target in (*filter(None, remote_routes), *_FAR_AWAY):
        if (address := route_to(target)) and not _is_loopback(address):
            return address
    raise ValueError("this host has no route to the other ranks' hosts. Set RANKWISE_LOCAL_ADDR")
