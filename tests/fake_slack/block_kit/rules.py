"""A small vocabulary for describing JSON. A rule takes a value and its path, and may raise."""

from dataclasses import dataclass

from ..refusal import length


class Invalid(Exception):
    pass


def expect(condition, path, problem):
    if not condition:
        raise Invalid(f"{problem} [json-pointer:{path}]")


@dataclass(frozen=True)
class Maybe:
    """Marks a key of a `shape` as optional."""

    rule: object

    def __call__(self, value, path):
        self.rule(value, path)


def anything(value, path):
    pass


def boolean(value, path):
    expect(isinstance(value, bool), path, "must be a boolean")


def integer(least=0, most=float("inf")):
    def rule(value, path):
        expect(type(value) is int, path, "must be an integer")
        expect(least <= value <= most, path, f"must be from {least} to {most}")

    return rule


def string(most=float("inf"), least=1):
    def rule(value, path):
        expect(isinstance(value, str), path, "must be a string")
        size = length(value)
        expect(least <= size <= most, path, f"has {size} characters, not {least} to {most}")

    return rule


def one_of(*choices):
    def rule(value, path):
        expect(value in choices, path, f"must be one of {choices}")

    return rule


def array(item, most=float("inf"), least=1):
    def rule(value, path):
        expect(isinstance(value, list), path, "must be an array")
        expect(least <= len(value) <= most, path, f"has {len(value)} items, not {least} to {most}")
        for index, member in enumerate(value):
            item(member, f"{path}/{index}")

    return rule


def shape(*also, **keys):
    """An object with these keys and no others, which then passes the rules in `also`."""

    def rule(value, path):
        expect(isinstance(value, dict), path, "must be an object")
        for key in value:
            expect(key in keys, path, f"invalid additional property: {key}")
        for key, member in keys.items():
            if key in value:
                member(value[key], f"{path}/{key}")
            else:
                expect(isinstance(member, Maybe), path, f"missing required field: {key}")
        for further in also:
            further(value, path)

    return rule


def typed(shapes, names=None):
    """An object whose `type` picks its shape, among `names` if they are given."""

    def rule(value, path):
        expect(isinstance(value, dict), path, "must be an object")
        kind = value.get("type")
        expect(kind in (names or list(shapes)), path, f"unsupported type here: {kind}")
        shapes[kind]({key: item for key, item in value.items() if key != "type"}, path)

    return rule


def plain_text(most):
    return text(most, ["plain_text"])


def text(most, kinds=None):
    shapes = {
        "plain_text": shape(text=string(most), emoji=Maybe(boolean)),
        "mrkdwn": shape(text=string(most), verbatim=Maybe(boolean)),
    }
    return typed(shapes, kinds)


def expect_distinct(values, path, name):
    seen = set()
    for value in filter(None, values):
        expect(value not in seen, path, f"{name} {value!r} is used twice")
        seen.add(value)
