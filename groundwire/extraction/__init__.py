"""Proposing values for the fields, by a chat model or with no key, and merging them."""
