from tests.api.conftest import api, config, key, server

__all__ = ["api", "config", "key", "server"]
