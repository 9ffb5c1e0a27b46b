"""Collections of documents, and search within them."""

from council_core.knowledge.collections import Collections
from council_core.knowledge.embedding import Embedder, EmbeddingUnavailable
from council_core.knowledge.ingest import Added
from council_core.knowledge.knowledge import Hit, Knowledge

__all__ = ["Added", "Collections", "Embedder", "EmbeddingUnavailable", "Hit", "Knowledge"]
