"""What the operator configures: the environment, `.env` and council.toml, read once."""

from council_core.settings.config import Config, Depth, DepthConfig, ModelConfig, Thinking
from council_core.settings.environment import Settings
from council_core.settings.loading import load_settings

__all__ = ["Config", "Depth", "DepthConfig", "ModelConfig", "Settings", "Thinking", "load_settings"]
