"""Reads recorded chat streams through `Reply`, in the chunks in which they arrived.

python -m benchmarks.recorded_replies RESPONSES.jsonl

A text that is a JSON object must come out whole, and any other must be refused. One that holds
thinking must also give the object that is put after it.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from groundwire.validator import Reply, compile_schema
from tests.validator.support import violation_in

ANY_OBJECT = compile_schema({"type": "object"})


def streams(body):
    """The pieces of the content, and of each tool call's arguments."""
    pieces = defaultdict(list)
    for line in body.splitlines():
        if line.startswith("data: {"):
            for choice in json.loads(line[6:]).get("choices") or []:
                delta = choice.get("delta") or {}
                if isinstance(delta.get("content"), str):
                    pieces["content"].append(delta["content"])
                for call in delta.get("tool_calls") or []:
                    pieces[call.get("index")].append(call["function"].get("arguments") or "")
    return [chunks for chunks in pieces.values() if any(chunks)]


def read(chunks):
    reply = Reply(ANY_OBJECT)
    return None if violation_in(reply, map(str.encode, chunks)) else json.loads(reply.document)


def as_object(text):
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def main():
    tally = Counter()
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        for chunks in streams(row["body"]):
            text = "".join(chunks)
            cases = [(chunks, as_object(text))]
            if "</think>" in text:
                cases.append(([*chunks, '{"a": 1}'], {"a": 1}))
            for pieces, expected in cases:
                outcome = "wrong" if read(pieces) != expected else "read" if expected else "refused"
                tally[outcome] += 1
                print(f"{outcome:8}{row['id']}")
    print(dict(tally))


if __name__ == "__main__":
    main()
