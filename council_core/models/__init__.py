"""Which models there are, what they cost and how to call them.

Import from the submodules: `providers` loads the SDKs, which most commands never need.
"""

import os

os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
