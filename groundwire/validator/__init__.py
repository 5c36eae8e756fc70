"""Check JSON against a schema while it is being written, and stop at the first hopeless byte."""

from groundwire.errors import SchemaError
from groundwire.validator.compiled import CompiledSchema, compile_schema
from groundwire.validator.machine import Validator
from groundwire.validator.reply import Reply
from groundwire.validator.sources import Quote
from groundwire.validator.violation import Violation

__all__ = [
    "CompiledSchema",
    "Quote",
    "Reply",
    "SchemaError",
    "Validator",
    "Violation",
    "compile_schema",
]
