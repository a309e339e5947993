"""Fetches a page that a stranger chose, and so from a public address only.

The address is judged as each socket is made. That comes after every redirect and every look-up,
so a name that changes its answer gains nothing.
"""

import ipaddress
import socket
from typing import Any

import psutil

from ajar.house.errors import AjarError
from ajar.senses import web

ANSWER_SECONDS = 10.0
MOST_REDIRECTS = 5
_PAGES = ("text/html", "application/xhtml+xml")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_UNICAST = ipaddress.ip_network("2000::/3")
# Older releases of Python take these for global. The last two are tunnels to any IPv4 address.
_SPECIAL = [ipaddress.ip_network(block) for block in ("192.0.0.0/24", "2002::/16", "2001::/32")]


def is_public(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    if address in _NAT64:
        address = ipaddress.IPv4Address(address.packed[-4:])
    # At home, every device has a global IPv6 address in the same /64 as this machine.
    nearby = [
        ipaddress.ip_network((one.address.partition("%")[0], length), strict=False)
        for interface in psutil.net_if_addrs().values()
        for one in interface
        if (length := {socket.AF_INET: 32, socket.AF_INET6: 64}.get(one.family))
    ]
    return (
        (address.is_global and not address.is_multicast)
        and (address.version == 4 or address in _UNICAST)
        and not any(address in block for block in (*_SPECIAL, *nearby))
    )


async def page(link: str) -> tuple[bytes, str]:
    """Its bytes, and their encoding if the server names it. No proxy or cookie is used."""
    import aiohttp

    refused = []

    def public_socket(found: Any) -> socket.socket:
        family, kind, protocol, _, (host, *_) = found
        if not is_public(host):
            refused.append(host)
            raise PermissionError
        return socket.socket(family, kind, protocol)

    try:
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(socket_factory=public_socket),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"user-agent": "ajar", "accept": ", ".join(_PAGES)},
                timeout=aiohttp.ClientTimeout(ANSWER_SECONDS),
            ) as session,
            session.get(link, max_redirects=MOST_REDIRECTS + 1) as response,
        ):
            web.Reply(response.status, link, {}, b"").require_success(0)
            if "content-type" in response.headers and response.content_type not in _PAGES:
                raise AjarError("It is not a web page.")
            body = bytearray()
            async for chunk in response.content.iter_any():
                web.require_size(len(body) + len(chunk))
                body += chunk
            return bytes(body), response.charset or ""
    except TimeoutError:
        raise AjarError(f"The server did not finish answering in {ANSWER_SECONDS:g} s.") from None
    except (aiohttp.ClientError, ValueError) as error:
        # An error's own words may be the server's, and she takes these as the house's.
        why = (
            "Its address is private" if refused else f"The request failed ({type(error).__name__})"
        )
        raise AjarError(f"{why}.") from None
