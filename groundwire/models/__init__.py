"""Chat models, the embedder and the reranker, and how they are fetched."""
