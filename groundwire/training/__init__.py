"""From unlabelled documents to a reranker that knows them."""

from groundwire.training.report import TrainingReport
from groundwire.training.run import train_reranker

__all__ = ["TrainingReport", "train_reranker"]
