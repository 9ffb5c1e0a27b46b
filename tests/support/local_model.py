"""The smallest real model. Outside CI it is used only if it has already been downloaded."""

import os

import pytest

from council_core.models.local import fetch
from council_core.models.local.catalog import SMOLLM2_135M


@pytest.fixture(scope="session")
def local_model_path():
    for module in ("gguf", "huggingface_hub", "xllamacpp"):
        pytest.importorskip(module, reason="needs the demo extra")
    if not (SMOLLM2_135M.path.exists() or os.environ.get("CI")):
        pytest.skip(f"needs {SMOLLM2_135M.repo}; set CI=1 to download it")
    return fetch(SMOLLM2_135M, lambda done, total: None)
