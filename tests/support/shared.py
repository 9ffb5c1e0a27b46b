"""Public reference data that sits beside a checkout but is no part of it."""

import json
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[3] / "shared"

needs_shared = pytest.mark.reference


def shared_rows(name):
    with (SHARED / "data" / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
