"""Whether a question needs evidence and how fast its answer ages, told without a chat model."""

from groundwire.models.judge.classifier import EmbeddedJudge

__all__ = ["EmbeddedJudge"]
