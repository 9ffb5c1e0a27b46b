"""The things in blocks that a person can press, pick or fill in, and the values they hold."""

import secrets
from copy import deepcopy
from dataclasses import dataclass

from .elements import BUTTONS, CHOICES, CONTEXT_BUTTONS, FIELDS
from .reading import nodes, read

_INTERACTIVE = (*BUTTONS, *CONTEXT_BUTTONS, *CHOICES, *FIELDS)


@dataclass(frozen=True)
class Control:
    block: dict
    element: dict

    @property
    def kind(self):
        return self.element["type"]

    @property
    def address(self):
        return {"block_id": self.block["block_id"], "action_id": self.element["action_id"]}

    @property
    def key(self):
        return (*self.address.values(), self.kind)

    @property
    def holds_value(self):
        return self.kind in CHOICES or self.kind in FIELDS

    @property
    def holds_many(self):
        return self.kind.startswith("multi_") or self.kind in ("checkboxes", "file_input")

    @property
    def noun(self):
        """What a choice picks: an option, user, channel or conversation."""
        return next((n for n in ("user", "channel", "conversation") if n in self.kind), "option")

    @property
    def value_field(self):
        if self.kind in FIELDS:
            return "files" if self.kind == "file_input" else "value"
        return f"selected_{self.noun}" + "s" * self.holds_many

    @property
    def initial_value(self):
        field = "initial_" + self.value_field.removeprefix("selected_")
        return self.element.get(field) or ([] if self.holds_many else None)

    @property
    def reports_changes(self):
        return self.block["type"] != "input" or self.block.get("dispatch_action", False)

    def holding(self, value):
        return {"type": self.kind, self.value_field: value}

    def presses(self):
        """Each label that can be pressed here, with the action that Slack reports for it."""
        action = {"type": self.kind, **self.address}
        if self.kind == "overflow":
            options = self.element["options"]
            return [(read(o["text"]), {**action, "selected_option": o}) for o in options]
        if self.kind == "feedback_buttons":
            buttons = [self.element["positive_button"], self.element["negative_button"]]
        else:
            buttons = [] if self.holds_value else [self.element]
        return [
            (
                read(button["text"]),
                action | {k: button[k] for k in button.keys() & {"text", "value"}},
            )
            for button in buttons
        ]


def controls(blocks):
    for block in blocks:
        if children := block.get("child_blocks"):
            yield from controls(children)
        else:
            yield from (Control(block, element) for element in nodes(block, *_INTERACTIVE))


def with_ids(blocks):
    """A copy in which Slack has made up the ids that the app left out."""
    blocks = deepcopy(blocks)
    for block in blocks:
        block.setdefault("block_id", secrets.token_hex(4))
        if block["type"] == "markdown":
            del block["block_id"]
    for control in controls(blocks):
        control.block.setdefault("block_id", secrets.token_hex(4))
        control.element.setdefault("action_id", secrets.token_hex(4))
    return blocks
