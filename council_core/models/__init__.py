"""Which models there are, what they cost and how to call them.

Import from the submodules: `providers` loads the SDKs, which most commands never need.
"""
