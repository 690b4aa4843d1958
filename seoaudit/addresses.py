"""Which network addresses a crawl may connect to."""

import ipaddress
import socket
from typing import Literal

Reach = Literal["public", "private", "never"]
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Cloud metadata services that live outside the link-local ranges.
_METADATA = set(map(ipaddress.ip_address, ("fd00:ec2::254", "100.100.100.200", "168.63.129.16")))


def reach(address: str) -> Reach:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ipaddress.IPv4Address(int(ip) % 2**32) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    if ip.is_link_local or ip.is_multicast or ip in _METADATA:
        return "never"
    retired = isinstance(ip, ipaddress.IPv6Address) and (ip.is_site_local or ip.is_reserved)
    return "public" if ip.is_global and not retired else "private"


def is_literal(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def look_up(host: str) -> list[str]:
    """Raises `socket.gaierror`, whose code tells an unknown host from a resolver that is down."""
    if is_literal(host):
        return [host]
    # As bytes, since Python's own IDNA codec refuses names that browsers accept.
    answers = socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(answer[4][0]) for answer in answers))
