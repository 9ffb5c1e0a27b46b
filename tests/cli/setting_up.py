"""What an operator sets up before running the command."""

import json
import os
import sys
from pathlib import Path

from tests.support.council import MODELS, model_sections

COMMAND = os.environ.get("TEST_COUNCIL_COMMAND") or str(Path(sys.executable).with_name("council"))


def is_setting(variable):
    return variable.startswith(("COUNCIL_", "SLACK_")) or variable.endswith("_API_KEY")


def write_config(home, url, names=MODELS, more="", **keys):
    sections = (
        f"[models.{name}]\n" + "".join(f"{key} = {json.dumps(v)}\n" for key, v in section.items())
        for name, section in model_sections(url, names, **keys).items()
    )
    home.mkdir(exist_ok=True)
    (home / "council.toml").write_text("".join(sections) + more)
