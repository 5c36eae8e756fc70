import ast
import subprocess
import sys
from pathlib import Path

import groundwire

PACKAGE = Path(groundwire.__file__).parent
LAYERS = [
    {"accounting", "text"},
    {"errors"},
    {"validator", "runtime", "views"},
    {"schemas"},
    {"files"},
    {"models"},
    {"cache", "search"},
    {"backends"},
    {"generation"},
    {"nodes"},
    {"graph"},
    {"batch", "evaluation", "training"},
    {"__init__"},
    {"cli"},
]


def layer(name):
    return next(depth for depth, names in enumerate(LAYERS) if name in names)


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if hasattr(node, "module") else [a.name for a in node.names]
            parts = (f"{name}.__init__".split(".") for name in names)
            yield from (part[1] for part in parts if part[0] == "groundwire")


def test_imports_run_one_way():
    upward = {
        (own, other)
        for path in PACKAGE.rglob("*.py")
        for own in [path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for other in imported_parts(path)
        if layer(other) > layer(own)
    }
    assert upward == set()


def test_the_validator_stands_alone():
    code = (
        "import sys, groundwire.validator;"
        "print({'langgraph', 'langchain_core', 'torch', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
