"""Checked generation: a model's reply streams through the validator, and is retried on a fault."""
