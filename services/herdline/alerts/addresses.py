"""Where a webhook or a person's channel may point. A tenant must not reach the operator's own network through one."""

from collections.abc import Collection
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx

from herdline.domain.errors import InvalidError

Address = IPv4Address | IPv6Address
Networks = Collection[IPv4Network | IPv6Network]

URL_CHARS_MAX = 2000
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Azure answers its own machines at this public address. Older Pythons take most of the other for global.
_NOT_PUBLIC = (IPv4Network("168.63.129.16/32"), IPv4Network("192.0.0.0/24"))


def check_address(address: Address, allowed: Networks) -> None:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if not (_is_public(address) or any(address in network for network in allowed)):
        raise InvalidError(
            "the URL leads to an address that is not public; the operator can allow its network "
            "in HERDLINE_WEBHOOK_ALLOWED_NETWORKS"
        )


def check_url(text: str, allowed: Networks) -> httpx.URL:
    """All that can be told without a look-up. A name is checked by its addresses at each delivery."""
    try:
        url = httpx.URL(text)
        host = url.host
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InvalidError(f"the URL is not valid: {error}") from None
    if url.scheme not in ("http", "https") or not host or len(text) > URL_CHARS_MAX:
        raise InvalidError(f"a webhook needs an http or https URL of {URL_CHARS_MAX:,} characters at most")
    if url.userinfo or not 0 < (url.port or 1) < 65_536:
        raise InvalidError("a webhook's URL may hold no user or password, and no port above 65535")
    check_host(host, allowed)
    return url


def check_host(host: str, allowed: Networks) -> None:
    """A name passes, unless it can only mean this machine."""
    try:
        address = ip_address("127.0.0.1" if host.lower().rstrip(".").split(".")[-1] == "localhost" else host)
    except ValueError:
        return
    check_address(address, allowed)


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        return address.is_global and address in _GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and not any(address in n for n in _NOT_PUBLIC)
