"""The `cache` setting as the address of a Weaviate server."""

import re
from dataclasses import dataclass
from urllib.parse import SplitResult, parse_qsl, urlsplit

from groundwire.errors import SettingsError

_CLOUD_DOMAINS = (".weaviate.cloud", ".weaviate.network")


@dataclass(frozen=True)
class Address:
    secure: bool
    http: tuple[str, int]
    grpc: tuple[str, int] | None
    """None for Weaviate Cloud, whose client knows where to find it."""
    collection: str

    def __str__(self) -> str:
        return f"weaviate{'s' * self.secure}://{self.http[0]}:{self.http[1]}"


def parse_address(setting: str) -> Address:
    try:
        return _parse(urlsplit(setting))
    except ValueError as error:
        # The setting itself is not repeated, in case it holds a key.
        raise SettingsError(
            f"The setting cache is wrong: {error}. Give a file's path, off, or "
            "weaviate://HOST:PORT?grpc=PORT (weaviates:// for TLS)."
        ) from None


def _parse(url: SplitResult) -> Address:
    options = dict(parse_qsl(url.query, keep_blank_values=True))
    if url.scheme not in ("weaviate", "weaviates"):
        raise ValueError("only Weaviate is reached by an address")
    if "@" in url.netloc:
        raise ValueError("the key belongs in WEAVIATE_API_KEY, not in the address")
    if url.path.strip("/") or url.fragment or options.keys() - {"grpc", "collection"}:
        raise ValueError("only the options grpc and collection may follow the port")
    collection = options.get("collection", "GroundwireCache")
    if not re.fullmatch(r"[A-Z]\w{0,200}", collection, re.ASCII):
        raise ValueError("a collection's name is a capital letter, then letters, digits or _")
    secure = url.scheme == "weaviates"
    host, port = _endpoint(url.netloc, 443 if secure else 8080)
    if host.endswith(_CLOUD_DOMAINS) and "grpc" not in options:
        if not secure or port != 443:
            raise ValueError("Weaviate Cloud is reached as weaviates://HOST, with no port")
        return Address(secure, (host, port), None, collection)
    grpc = options.get("grpc", "50051")
    grpc_endpoint = _endpoint(f"{host}:{grpc}" if grpc.isdigit() else grpc, None)
    if grpc_endpoint == (host, port):
        raise ValueError("HTTP and gRPC need different ports")
    return Address(secure, (host, port), grpc_endpoint, collection)


def _endpoint(text: str, usual_port: int | None) -> tuple[str, int]:
    match = re.fullmatch(r"([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?", text.lower())
    port = match and int(match[2] or usual_port or 0)
    if not match or not port or port > 65535:
        raise ValueError("a host or a port is missing or malformed")
    return match[1], port
