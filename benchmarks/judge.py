"""How often the embedded judge is right, for each source of a labelled JSONL file.

Rows have `question`, `retrieve`, `source` and perhaps `freshness` (never, slow or fast).
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from groundwire.models.judge import EmbeddedJudge

VERDICTS = ("direct", "minutes", "days", "months")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    lines = parser.parse_args().questions.read_text("utf-8").splitlines()
    judge = EmbeddedJudge()
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in map(json.loads, lines):
        verdict = judge.judge(row["question"])
        source = f"{row['source']} {row.get('freshness', '')}"
        for group in (f"all with retrieve={row['retrieve']}", source):
            groups[group][verdict.freshness if verdict.retrieve else "direct"] += 1
            groups[group]["right"] += verdict.retrieve == row["retrieve"]
            groups[group]["questions"] += 1
    columns = ("questions", "right", *VERDICTS)
    print(" " * 24, *(f"{column:>9}" for column in columns))
    for group, counts in sorted(groups.items()):
        print(f"{group:24}", *(f"{counts[column]:9}" for column in columns))


if __name__ == "__main__":
    main()
