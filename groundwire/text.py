"""Making text safe to encode."""


def encodable(text: str) -> str:
    """JSON, PDFs and file names can all hold lone surrogates, which no library here accepts."""
    return text.encode(errors="replace").decode()
