"""Measuring Groundwire on questions whose answers are known."""

from groundwire.evaluation.report import Report
from groundwire.evaluation.run import evaluate

__all__ = ["Report", "evaluate"]
