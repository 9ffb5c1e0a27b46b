"""Texts as vectors of their meaning."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

from platformdirs import user_cache_path

from council_core.errors import CouncilError

if TYPE_CHECKING:
    import numpy as np
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

STORED_FLOAT = ">f2"

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = "onnx/model_quantized.onnx"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", _WEIGHTS)
_loading = threading.Lock()


class EmbeddingUnavailable(CouncilError):
    code = "embedding_unavailable"


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length one for each text. It blocks, and several threads may call it at once."""


class MiniLM:
    """all-MiniLM-L6-v2 on one core. Each process loads it once, on first use."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        with _loading:
            model = _model()
        # The model quantizes a batch as a whole: in one, a vector would depend on its neighbours.
        return np.array(list(model.embed(texts, batch_size=1)), dtype=np.float32)


def model_folder() -> Path:
    return user_cache_path("council", appauthor=False) / "all-MiniLM-L6-v2"


def missing_files() -> list[str]:
    return [name for name in _FILES if not (model_folder() / name).is_file()]


@cache
def _model() -> "TextEmbedding":
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # both are read on import
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    for name in missing_files():
        _download(name)
    try:
        return _registered()(
            _REPOSITORY,
            cache_dir=str(model_folder()),
            specific_model_path=str(model_folder()),
            threads=1,
            cuda=False,
        )
    except Exception as error:  # the runtime's errors share no base class
        raise EmbeddingUnavailable(
            f"The search model cannot be loaded: {_cause(error)}. "
            f"Delete {model_folder()} to have it downloaded again."
        ) from error


@cache
def _registered() -> "type[TextEmbedding]":
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(
        _REPOSITORY,
        PoolingType.MEAN,
        normalization=True,
        sources=ModelSource(hf=_REPOSITORY),
        dim=384,
        model_file=_WEIGHTS,
    )
    return TextEmbedding


def _download(name: str) -> None:
    """fastembed's own download sleeps between tries, and then hides the cause."""
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(_REPOSITORY, name, local_dir=model_folder())
    except Exception as error:  # from the hub, its HTTP client or the disk
        raise EmbeddingUnavailable(
            f"The search model cannot be downloaded from Hugging Face: {_cause(error)}. "
            f"Try again, or put {', '.join(_FILES)} from {_REPOSITORY} in {model_folder()}."
        ) from error


def _cause(error: BaseException) -> str:
    return str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".") or repr(error)
