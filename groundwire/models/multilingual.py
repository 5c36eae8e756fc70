"""The models for languages other than English. Each is fetched only when such a text comes."""

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
ENTAILMENT = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
