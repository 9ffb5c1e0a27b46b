"""Small models that run on this computer, for a demo without a provider key.

This package imports without the `demo` extra; fetching and serving need it.
"""

from council_core.models.local.cache import fetch
from council_core.models.local.catalog import DEMO_MODEL, LocalModel
from council_core.models.local.server import CONTEXT_WINDOW, LocalServer, serving

__all__ = ["CONTEXT_WINDOW", "DEMO_MODEL", "LocalModel", "LocalServer", "fetch", "serving"]
