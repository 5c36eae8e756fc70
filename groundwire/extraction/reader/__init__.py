"""Answers read off the sources by small models, with no chat model."""
