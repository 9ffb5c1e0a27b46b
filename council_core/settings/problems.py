"""Puts a wrong setting into words. Values are never repeated: any of them may be a secret."""

from collections.abc import Sequence
from typing import Any, get_args, get_origin

from pydantic_core import ErrorDetails

from council_core.errors import BadSetting, did_you_mean
from council_core.settings.config import Config, Depth


def bad_settings(problems: Sequence[str]) -> BadSetting:
    distinct = list(dict.fromkeys(problems))
    if len(distinct) == 1:
        return BadSetting(distinct[0])
    return BadSetting("\n- ".join([f"{len(distinct)} settings need fixing:", *distinct]))


def what_is_wrong(error: ErrorDetails) -> str:
    match error["type"]:
        case "missing":
            return "is missing"
        case "model_type" | "dict_type":
            return "should be a section, with its keys under it"
        case _:
            message = error["msg"].removeprefix("Value error, ")
            return message.removeprefix("Input ").removeprefix("String ")


def describe_config_error(path: Sequence[str], error: ErrorDetails) -> str:
    *section, key = path
    if key == "[key]":
        return f"[{'.'.join(section)}] is not a depth.{_suggest(section[-1], list(Depth))}"
    if section[:1] == ["depths"] and section[1:] and section[1] not in list(Depth):
        return describe_config_error([*section[:2], "[key]"], error)
    where = f"[{'.'.join(section)}] {key}" if section else f"[{key}]"
    if error["type"] == "extra_forbidden":
        if section[:1] == ["models"] and isinstance(error["input"], dict):
            return f'{where}: a name with a dot needs quotes: [models."{section[1]}.{key}"].'
        kind = "setting" if section else "section"
        return f"{where} is not a {kind}.{_suggest(key, _keys_of(section))}"
    return f"{where} {what_is_wrong(error)}."


def _suggest(typed: str, known: Sequence[str]) -> str:
    return did_you_mean(typed, known) or f" Choose from {', '.join(known)}."


def _keys_of(section: Sequence[str]) -> list[str]:
    shape: Any = Config
    for name in section:
        is_table = get_origin(shape) is dict
        shape = get_args(shape)[1] if is_table else shape.model_fields[name].annotation
    return list(shape.model_fields)
