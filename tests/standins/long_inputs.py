"""Requests that keep a server busy."""


def long_pdf(pages, first_line):
    """With forty lines to a page."""
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(pages))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids}]/MediaBox[0 0 595 842]"
        "/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in range(pages):
        lines = [first_line] * (page == 0) + [_sentence(40 * page + n) for n in range(40)]
        text = "BT /F 10 Tf 16 TL 60 780 Td " + "".join(f"({line})'" for line in lines) + " ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {5 + 2 * page} 0 R>>")
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
    pdf, table = bytearray(b"%PDF-1.4\n"), f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(pdf):010} 00000 n \n"
        pdf += f"{number} 0 obj\n{body}\nendobj\n".encode()
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(pdf)}\n%%EOF"
    return bytes(pdf) + (table + trailer).encode()


def long_verification(values, sentences):
    """The body of a call of /verify, whose values are all true."""
    chosen = range(0, sentences, sentences // values)[:values]
    return {
        "value": {f"crate_{n}_weight": _weight(n) for n in chosen},
        "sources": [" ".join(map(_sentence, range(sentences)))],
    }


def _sentence(number):
    place = ("north", "south", "east", "west", "upper", "lower", "old")[number % 7]
    return f"Crate {number} in the {place} store has a weight of {_weight(number)} units."


def _weight(number):
    return 100_000 + 7 * number
