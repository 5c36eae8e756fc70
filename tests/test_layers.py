import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import groundwire
from groundwire.graph import graph

PACKAGE = Path(groundwire.__file__).parent
LAYERS = [
    {"accounting", "text"},
    {"errors"},
    {"validator", "runtime", "review"},
    {"fields", "language"},
    {"schemas"},
    {"documents", "spreadsheets"},
    {"models"},
    {"cache", "retrieval"},
    {"backends"},
    {"generation"},
    {"verification"},
    {"extraction"},
    {"planning"},
    {"run"},
    {"nodes"},
    {"graph"},
    {"tables", "evaluation", "training"},
    {"server"},
    {"__init__"},
    {"cli"},
]


def layer(name):
    return next(depth for depth, names in enumerate(LAYERS) if name in names)


def imports_by_module():
    """Within the package, wherever they stand: in functions and for annotations too."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }

    def imported(path):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            for name in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                whole = ".".join(filter(None, (getattr(node, "module", None), name.name)))
                above = whole.rpartition(".")[0]
                spellings = (whole, f"{whole}.__init__", above, f"{above}.__init__")
                yield next((each for each in spellings if each in paths), None)

    return {module: set(imported(path)) - {None, module} for module, path in paths.items()}


IMPORTS = imports_by_module()


def test_imports_run_one_way():
    upward = {
        (own, other)
        for own, others in IMPORTS.items()
        for other in others
        if layer(other.split(".")[1]) > layer(own.split(".")[1])
    }
    assert upward == set()


def test_there_are_no_import_circles():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(IMPORTS)


def test_each_node_has_a_file_and_stands_alone():
    modules = {f"groundwire.nodes.{name}" for name in graph.builder.nodes}
    assert {name for name in IMPORTS if ".nodes." in name} == {
        *modules,
        "groundwire.nodes.__init__",
    }
    assert [name for name in modules if IMPORTS[name] & modules] == [
        "groundwire.nodes.survey"  # It runs the nodes that write and check, for each document.
    ]


def test_the_validator_stands_alone():
    code = (
        "import sys, groundwire.validator;"
        "print({'langgraph', 'langchain_core', 'torch', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
