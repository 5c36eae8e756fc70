"""Ways to feed a validator, and seeded generators of schemas and documents."""

import json

import pytest

from groundwire.validator import Violation, compile_schema

KEYS = ["a", "b", "ab", "é", "", "x/y"]
STRINGS = [*KEYS, "abc", "aab", "b1", "12", "日本語", "😀", 'q"\\', "a\nb", "aaaaaa"]
NUMBERS = [0, 1, -1, 2, 3, 10, 12, 0.5, 1.5, -2.25, 100, 1e3]
PATTERNS = ["^a", "b", "^[a-c]+", "^(a|b)*c", "[0-9]{2}", "^(?!a).", "^.{2}", r"^(a)\1"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]


def seeds(count):
    """The first runs by default, and the others with the slow tests."""
    return [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, count))]


def encoded(document):
    return document.encode() if isinstance(document, str) else document


def violation_in(reader, chunks):
    try:
        for chunk in chunks:
            reader.feed(chunk)
        reader.finish()
    except Violation as violation:
        return violation
    return None


def at_every_cut(start, document):
    """The violation, if any, once it is known to be the same however the document is cut."""
    data = encoded(document)
    cuts = [[data], [data[at : at + 1] for at in range(len(data))]]
    cuts += [[data[:at], data[at:]] for at in range(min(len(data), 100))]
    outcomes = [violation_in(start(), chunks) for chunks in cuts]
    assert len({str(outcome) for outcome in outcomes}) == 1
    return outcomes[0]


def verdict(schema, document, sources=(), strict=False):
    compiled = compile_schema(schema)
    return at_every_cut(lambda: compiled.validator(sources, strict=strict), document)


def marked(document):
    """The document without its ‸, and the offset of the byte that the ‸ stood before."""
    before, _, after = encoded(document).partition("‸".encode())
    return before + after, len(before)


def random_chunks(rng, data):
    at = 0
    while at < len(data):
        size = rng.randint(1, 7)
        yield data[at : at + size]
        at += size


def random_value(rng, depth=2):
    kind = rng.randrange(7 if depth else 4)
    if kind < 4:
        return rng.choice([[None, True, False], NUMBERS, STRINGS, STRINGS][kind])
    if kind == 4:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {key: random_value(rng, depth - 1) for key in rng.sample(KEYS, rng.randrange(4))}


def spelled(rng, value):
    """JSON with keys shuffled, and with any legal whitespace, escapes and number spellings."""

    def gap():
        return rng.choice(["", "", "", " ", "\n\t"])

    def character(c):
        units = c.encode("utf-16-be").hex(" ", 2).split()
        escape = "".join("\\u" + rng.choice([unit, unit.upper()]) for unit in units)
        return escape if rng.random() < 0.2 else json.dumps(c, ensure_ascii=False)[1:-1]

    if isinstance(value, dict):
        keys = rng.sample(list(value), len(value))
        text = "{" + ",".join(f"{spelled(rng, k)}:{spelled(rng, value[k])}" for k in keys) + "}"
    elif isinstance(value, list):
        text = "[" + (",".join(spelled(rng, item) for item in value) or gap()) + "]"
    elif isinstance(value, str):
        text = '"' + "".join(map(character, value)) + '"'
    elif type(value) in (int, float) and abs(value) < 1e6:
        text = rng.choice([*[repr(value)] * 3, f"{value:.8e}", f"{value * 100:.1f}E-2"])
    else:
        text = json.dumps(value)
    return gap() + text + gap()


def mutated(rng, data):
    at = rng.randrange(len(data) + 1)
    inserted = bytes(rng.choices(b'{}[]",:\\ue0-.1 atn\x00\xc3\xa9\xed\xff', k=rng.randrange(3)))
    return data[:at] + inserted + data[at + rng.randrange(3) :]


def parsed(data):
    """The value, read as strictly as the validator promises to. Raises ValueError."""

    def unique(pairs):
        if len(dict(pairs)) < len(pairs):
            raise ValueError("duplicate key")
        return dict(pairs)

    def refuse(constant):
        raise ValueError(constant)

    value = json.loads(data.decode(), object_pairs_hook=unique, parse_constant=refuse)
    json.dumps(value, ensure_ascii=False).encode()  # fails on a lone surrogate
    return value


def random_schema(rng, depth=3, in_child=False):
    """Any mixture of draft 2020-12 keywords."""
    if not depth or rng.random() < 0.1:
        return rng.choice([True, True, False, {"type": rng.choice(TYPES)}])

    def same():
        return random_schema(rng, depth - 1, in_child)

    def child():
        return random_schema(rng, depth - 1, True)

    def count():
        return rng.randrange(4)

    makers = {
        "type": lambda: rng.sample(TYPES, rng.randint(1, 4)),
        "enum": lambda: [random_value(rng, 1) for _ in range(4)],
        "const": lambda: random_value(rng, 1),
        "multipleOf": lambda: rng.choice([2, 3, 0.5]),
        "pattern": lambda: rng.choice(PATTERNS),
        "prefixItems": lambda: [child(), child()],
        "uniqueItems": lambda: True,
        "properties": lambda: {key: child() for key in rng.sample(KEYS, 3)},
        "patternProperties": lambda: {rng.choice(PATTERNS[:-1]): child()},
        "required": lambda: rng.sample(KEYS, rng.randint(1, 2)),
        "dependentRequired": lambda: {rng.choice(KEYS): rng.sample(KEYS, 1)},
        "dependentSchemas": lambda: {rng.choice(KEYS): same()},
        **dict.fromkeys(["minimum", "exclusiveMaximum"], lambda: rng.choice(NUMBERS)),
        **dict.fromkeys(["minLength", "maxLength", "minItems", "maxItems"], count),
        **dict.fromkeys(["minContains", "maxContains", "minProperties", "maxProperties"], count),
        **dict.fromkeys(["items", "contains", "additionalProperties", "propertyNames"], child),
        **dict.fromkeys(["unevaluatedItems", "unevaluatedProperties"], child),
        **dict.fromkeys(["not", "if", "then", "else"], same),
        **dict.fromkeys(["allOf", "anyOf", "oneOf"], lambda: [same(), same()]),
        **({"$ref": lambda: "#"} if in_child else {}),
    }
    return {keyword: makers[keyword]() for keyword in rng.sample(list(makers), rng.randint(1, 5))}


def everyday_schema(rng, depth=3):
    """A satisfiable schema of the keywords that are decided as early as they can be."""
    least = rng.randrange(3)
    most = least + rng.randrange(3)
    low = rng.choice([-20, 0, 3, 95, 1900])
    scalars = [
        {"type": rng.choice(TYPES)},
        {"enum": rng.sample([*STRINGS, *NUMBERS, None, True], 4)},
        {"type": "string", "minLength": least, "maxLength": most},
        {"type": "string", "pattern": rng.choice([r"^[a-c]{2}\d?$", "^(é|日本)+$", "^a.*b$"])},
        {"type": "integer", "minimum": low, "maximum": low + 12, "multipleOf": least + 1},
        {"type": "number", "exclusiveMinimum": low, "exclusiveMaximum": low + 0.5},
    ]
    kind = rng.randrange(5) if depth else 0
    if kind == 0:
        return rng.choice(scalars)
    parts = [everyday_schema(rng, depth - 1) for _ in range(3)]
    if kind == 1:
        return {"anyOf": parts}
    if kind == 2:
        return {"type": "array", "items": parts[0], "minItems": least, "maxItems": most}
    keys = rng.sample(KEYS, 3)
    schema = {"type": "object", "properties": dict(zip(keys, parts, strict=True))}
    extras = [{}, {"additionalProperties": False}, {"maxProperties": 2}]
    return schema | {"required": keys[:least]} | rng.choice(extras)
