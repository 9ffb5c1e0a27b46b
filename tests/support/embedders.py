"""Embedders that need no model."""

import os
import re
import zlib

import numpy as np
import pytest

from council_core.knowledge import EmbeddingUnavailable
from council_core.knowledge.embedding import missing_files

needs_embedding_model = pytest.mark.skipif(
    bool(missing_files()) and not os.environ.get("CI"),
    reason="needs the embedding model in the cache (set CI=1 to download it)",
)


class WordEmbedder:
    """Texts are close when they share words. `synonyms` maps a word to one that means the same."""

    def __init__(self, **synonyms):
        self.synonyms = synonyms
        self.embedded = []

    def embed(self, texts):
        self.embedded += texts
        vectors = np.full((len(texts), 256), 0.001, np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in set(re.findall(r"\w{4,}", text.casefold())):
                vector[zlib.crc32(self.synonyms.get(word, word).encode()) % len(vector)] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class MissingEmbedder:
    def embed(self, texts):
        raise EmbeddingUnavailable("The search model cannot be downloaded: no network.")
