"""The numbers of a list's items, in the styles that HTML calls 1, a, A, i and I."""

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


def numeral(number: int, style: str) -> str:
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if style in "aA":
        rounds, letter = divmod(number - 1, 26)
        return chr(ord(style) + letter) * (rounds + 1)
    written = ""
    for value, letters in _ROMAN:
        times, number = divmod(number, value)
        written += letters * times
    return written.upper() if style == "I" else written
