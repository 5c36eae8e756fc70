"""Before the answer: whether to search, for what, and which evidence the writer is shown."""
