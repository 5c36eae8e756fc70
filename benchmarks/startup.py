"""Start-up time as a share of `import langchain_openai`, each in a new process.

python -m benchmarks.startup
"""

import subprocess
import sys
import time
from pathlib import Path

GROUNDWIRE = str(Path(sys.executable).with_name("groundwire"))
COMMANDS = {
    "import langchain_openai": [sys.executable, "-c", "import langchain_openai"],
    "import groundwire.validator": [sys.executable, "-c", "import groundwire.validator"],
    "groundwire --help": [GROUNDWIRE, "--help"],
    "groundwire ask --help": [GROUNDWIRE, "ask", "--help"],
}


def seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    rounds = [[seconds(command) for command in COMMANDS.values()] for _ in range(7)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for name, time_taken in zip(COMMANDS, best, strict=True):
        print(f"{name:28} {time_taken:5.2f} s  {time_taken / best[0]:.2f}")


if __name__ == "__main__":
    main()
