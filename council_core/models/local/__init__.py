"""Small models that run on this computer, for a demo without a provider key.

This package imports without the `demo` extra; fetching and serving need it.
"""

from council_core.models.local.cache import bytes_to_download, fetch
from council_core.models.local.catalog import DEMO_MODELS, LocalModel
from council_core.models.local.roles import lead_role, seat_role
from council_core.models.local.server import CONTEXT_WINDOW, LocalServer, serving

__all__ = [
    "CONTEXT_WINDOW",
    "DEMO_MODELS",
    "LocalModel",
    "LocalServer",
    "bytes_to_download",
    "fetch",
    "lead_role",
    "seat_role",
    "serving",
]
