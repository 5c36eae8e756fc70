"""A question and a type in, an object that a program can trust out."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from groundwire.errors import (
    AccessError,
    BudgetError,
    CacheError,
    DeadlineError,
    GroundwireError,
    InputError,
    ModelError,
    RefusalError,
    ResourceError,
    RetriesExhaustedError,
    SchemaError,
    SearchError,
    SettingsError,
    StreamCutError,
    StreamStalledError,
    TruncationError,
    UsageError,
)

if TYPE_CHECKING:
    from groundwire.evaluation import evaluate
    from groundwire.generation.standalone import agenerate, generate
    from groundwire.graph.asking import aask, aextract, ask, extract
    from groundwire.graph.tool import as_tool
    from groundwire.models.chat.scripted import ScriptedModel
    from groundwire.schemas.cited import Cited
    from groundwire.schemas.claims import Claim
    from groundwire.schemas.resources import Resource
    from groundwire.schemas.results import Result
    from groundwire.tables import extract_table, fill_table
    from groundwire.training import train_reranker
    from groundwire.verification.standalone import averify, verify

# Dependencies that would report usage read these on import. A user's own choice stands.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Imported on first use, so that the validator and --help do not wait for LangGraph.
_HOMES = {
    "Cited": "schemas.cited",
    "Claim": "schemas.claims",
    "Resource": "schemas.resources",
    "Result": "schemas.results",
    "ScriptedModel": "models.chat.scripted",
    "aask": "graph.asking",
    "aextract": "graph.asking",
    "agenerate": "generation.standalone",
    "ask": "graph.asking",
    "averify": "verification.standalone",
    "as_tool": "graph.tool",
    "extract": "graph.asking",
    "evaluate": "evaluation",
    "extract_table": "tables",
    "fill_table": "tables",
    "generate": "generation.standalone",
    "train_reranker": "training",
    "verify": "verification.standalone",
}

__all__ = [
    "AccessError",
    "BudgetError",
    "CacheError",
    "Cited",
    "Claim",
    "DeadlineError",
    "GroundwireError",
    "InputError",
    "ModelError",
    "RefusalError",
    "Resource",
    "ResourceError",
    "Result",
    "RetriesExhaustedError",
    "SchemaError",
    "ScriptedModel",
    "SearchError",
    "SettingsError",
    "StreamCutError",
    "StreamStalledError",
    "TruncationError",
    "UsageError",
    "aask",
    "aextract",
    "agenerate",
    "as_tool",
    "ask",
    "averify",
    "evaluate",
    "extract",
    "extract_table",
    "fill_table",
    "generate",
    "train_reranker",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'groundwire' has no attribute {name!r}")
    return getattr(import_module(f"groundwire.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
