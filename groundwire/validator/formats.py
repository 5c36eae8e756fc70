"""String formats as patterns, so that they fail at the character at fault."""

from __future__ import annotations

from functools import cache

from groundwire.validator.patterns import Pattern
from groundwire.validator.violation import Fault

_YEAR = r"(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])"
_FOURTH = "(?:0[48]|[2468][048]|[13579][26])"
_DAY = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_DATE = rf"(?:{_YEAR}-(?:{_DAY})|(?:\d\d{_FOURTH}|{_FOURTH}00)-02-29)"
_MINUTE = r"(?:[01]\d|2[0-3]):[0-5]\d"
_TIME = rf"{_MINUTE}:[0-5]\d(?:\.\d+)?"
_ZONE = f"(?:[Zz]|[+-]{_MINUTE})"
_CLOCK_SPAN = r"T(?:\d+H(?:\d+M)?(?:\d+S)?|\d+M(?:\d+S)?|\d+S)"
_CALENDAR_SPAN = r"(?:\d+Y(?:\d+M)?(?:\d+D)?|\d+M(?:\d+D)?|\d+D)"
_HEX = "[0-9a-fA-F]"
_LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
_MAIL_WORD = r"[\w!#$%&'*+/=?^`{|}~-]+"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_URI_TEXT = rf"(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%{_HEX}{{2}})*"
_SCHEME = "[a-zA-Z][a-zA-Z0-9+.-]*:"


def _ipv6() -> str:
    """The grammar of RFC 3986, section 3.2.2."""
    group = f"{_HEX}{{1,4}}"
    last_two = f"(?:{group}:{group}|{_IPV4})"
    tails = [f"(?:{group}:){{{count}}}{last_two}" for count in range(6, -1, -1)] + [group, ""]
    heads = ["", "::"] + [f"(?:(?:{group}:){{0,{count}}}{group})?::" for count in range(7)]
    return "|".join(head + tail for head, tail in zip(heads, tails, strict=True))


def _uuid(version: str = _HEX, variant: str = _HEX) -> tuple[str, str]:
    source = f"{_HEX}{{8}}-{_HEX}{{4}}-{version}{_HEX}{{3}}-{variant}{_HEX}{{3}}-{_HEX}{{12}}"
    return source, "a UUID, as hexadecimal digits in groups of 8-4-4-4-12"


_STANDARD = {
    "date": (_DATE, "a date such as 2024-12-31"),
    "time": (_TIME + _ZONE, "a time such as 23:59:00Z"),
    "date-time": (f"{_DATE}[Tt]{_TIME}{_ZONE}", "a date and time such as 2024-12-31T23:59:00Z"),
    "duration": (
        rf"P(?:{_CALENDAR_SPAN}(?:{_CLOCK_SPAN})?|{_CLOCK_SPAN}|\d+W)",
        "a duration such as P1DT12H",
    ),
    "email": (rf"{_MAIL_WORD}(?:\.{_MAIL_WORD})*@{_LABEL}(?:\.{_LABEL})+", "an email address"),
    "hostname": (rf"{_LABEL}(?:\.{_LABEL})*", "a host name"),
    "ipv4": (_IPV4, "an IPv4 address"),
    "ipv6": (_ipv6(), "an IPv6 address"),
    "uri": (_SCHEME + _URI_TEXT, "a URI with its scheme, such as https://example.com/"),
    "uri-reference": (_URI_TEXT, "a URI or a relative reference"),
    "json-pointer": ("(?:/(?:[^~/]|~[01])*)*", "a JSON Pointer such as /items/0"),
    "uuid": _uuid(),
    **{f"uuid{version}": _uuid(str(version), "[89abAB]") for version in range(1, 9)},
}
# Pydantic shows these formats for values that need no zone, and that sometimes may have none.
_STEERED = _STANDARD | {
    "time": (f"{_TIME}{_ZONE}?", "a time such as 23:59:00"),
    "date-time": (f"{_DATE}T{_TIME}{_ZONE}?", _STANDARD["date-time"][1]),
}


@cache
def format_pattern(name: str, *, asserted: bool) -> Pattern | None:
    formats = _STANDARD if asserted else _STEERED
    if name not in formats:
        return None
    source, wanted = formats[name]
    return Pattern(f"^(?:{source})$", wanted=Fault("format", wanted))
