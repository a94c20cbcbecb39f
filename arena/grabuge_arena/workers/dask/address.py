"""A scheduler's address, and whether it may be used. It opens no socket and looks no name up."""

import ipaddress
import re

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

_DEFAULT_PORT = 8786
_ADDRESS = re.compile(
    r"(?:(?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?/?",
    re.ASCII,
)


def scheduler_address(text: str, *, insecure: bool) -> str:
    """The address in full, so that no setting of Dask's can change what it means."""
    found = _ADDRESS.fullmatch(text.strip().lower())
    port = int(found["port"] or _DEFAULT_PORT) if found else 0
    if not found or not 0 < port < 1 << 16:
        raise GrabugeError(
            f"`scheduler=`: {quoted(text)} is not an address such as tcp://127.0.0.1:8786"
            " or tls://HOST:8786"
        )
    scheme = found["scheme"] or "tcp"
    host = "127.0.0.1" if found["host"] == "localhost" else found["host"]
    address = f"{scheme}://{host}:{port}"
    if scheme == "tcp" and not insecure and not _is_loopback(host):
        raise GrabugeError(
            f"{address} is a plain connection beyond loopback: whoever is on that network could"
            " read the deals and run code on this machine. Use tls://, or an SSH tunnel to"
            " 127.0.0.1, or give `insecure=True` if you trust the whole network"
        )
    return address


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False  # A name may lead anywhere.
