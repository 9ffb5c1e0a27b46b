"""What people look at: messages and views."""

import secrets
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from .block_kit.controls import controls, with_ids
from .block_kit.reading import read
from .directory import APP_ID, BOT_ID, TEAM_ID


class Surface:
    """Anything with `blocks`, and a `state` that maps its controls' keys to their values."""

    @property
    def presses(self):
        return [press for control in controls(self.blocks) for press in control.presses()]

    @property
    def buttons(self):
        return [label for label, _ in self.presses]

    def control(self, action_id):
        every = list(controls(self.blocks))
        found = [control for control in every if control.element["action_id"] == action_id]
        assert found, f"No {action_id!r} among {[c.element['action_id'] for c in every]}"
        return found[0]

    def value_of(self, control):
        return self.state.get(control.key, control.initial_value)

    def value(self, action_id):
        """What a control shows now: its text, or the labels or ids that are chosen."""
        control = self.control(action_id)
        value = self.value_of(control)
        if "option" not in control.value_field or value is None:
            return value
        return [read(o["text"]) for o in value] if control.holds_many else read(value["text"])

    def state_json(self):
        values = {}
        for control in controls(self.blocks):
            if control.holds_value:
                block_id, action_id, _ = control.key
                values.setdefault(block_id, {})[action_id] = control.holding(self.value_of(control))
        return {"values": values}


@dataclass(frozen=True)
class Content:
    """One version of a message."""

    text: str = ""
    blocks: list = field(default_factory=list)

    @cached_property
    def shown(self):
        return read(self.blocks or {"type": "mrkdwn", "text": self.text})


@dataclass
class Stream:
    expires_at: float
    mode: str | None = None
    markdown: str = ""
    task_bytes: int = 0
    blocks: list = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Message(Surface):
    channel: str
    ts: str
    user: str
    history: list[Content]
    thread_ts: str | None = None
    bot_id: str | None = None
    subtype: str | None = None
    files: list = field(default_factory=list)
    attachments: list = field(default_factory=list)
    metadata: dict | None = None
    edited_ts: str | None = None
    stream: Stream | None = None
    only_for: str | None = None  # the reader of an ephemeral message
    deleted: bool = False
    state: dict = field(default_factory=dict)
    hazards: Counter = field(default_factory=Counter)
    events: list = field(default_factory=list)
    acks: list = field(default_factory=list)

    def __repr__(self):
        thread = f" in {self.thread_ts}" if self.thread_ts else ""
        return f"<{self.channel} {self.ts}{thread} by {self.user}: {self.shown[:300]!r}>"

    @property
    def text(self):
        return self.history[-1].text

    @property
    def blocks(self):
        return self.history[-1].blocks

    @property
    def shown(self):
        return self.history[-1].shown

    @property
    def markdown(self):
        return "\n\n".join(block["text"] for block in self.blocks if block["type"] == "markdown")

    @property
    def versions(self):
        return [content.shown for content in self.history]

    @property
    def edits(self):
        return len(self.history) - 1

    @property
    def streaming(self):
        return self.stream is not None

    @property
    def from_app(self):
        return self.bot_id == BOT_ID

    @property
    def root_ts(self):
        return self.thread_ts or self.ts

    def to_json(self):
        optional = {
            "subtype": self.subtype,
            "thread_ts": self.thread_ts,
            "bot_id": self.bot_id,
            "app_id": self.from_app and APP_ID,
            "blocks": self.blocks,
            "files": [file.as_shared() for file in self.files],
            "attachments": self.attachments,
            "metadata": self.metadata,
            "edited": self.edited_ts and {"user": self.user, "ts": self.edited_ts},
        }
        always = {"type": "message", "ts": self.ts, "user": self.user, "text": self.text}
        return always | {key: value for key, value in optional.items() if value}


class View(Surface):
    """A modal or a Home tab. It stays the same object through updates."""

    def __init__(self, view_id, user, payload, below=None):
        self.id = view_id
        self.user = user
        self.below = below
        self.state = {}
        self.show(payload)

    def __repr__(self):
        return f"<{self.payload['type']} {self.title!r} of {self.user}: {self.shown[:300]!r}>"

    def show(self, payload):
        """Replace the blocks. A control whose ids are unchanged keeps its value."""
        self.payload = {**payload, "blocks": with_ids(payload["blocks"])}
        self.shown = read(self.blocks)
        self.state = {c.key: self.value_of(c) for c in controls(self.blocks) if c.holds_value}
        self.hash = secrets.token_hex(6)
        self.errors = {}

    @property
    def blocks(self):
        return self.payload["blocks"]

    @property
    def title(self):
        return read(self.payload.get("title", ""))

    @property
    def root(self):
        return self.below.root if self.below else self

    def to_json(self):
        return {
            **dict.fromkeys(("private_metadata", "callback_id", "external_id"), ""),
            **self.payload,
            "id": self.id,
            "hash": self.hash,
            "state": self.state_json(),
            "root_view_id": self.root.id,
            "previous_view_id": self.below and self.below.id,
            "team_id": TEAM_ID,
            "app_installed_team_id": TEAM_ID,
            "app_id": APP_ID,
            "bot_id": BOT_ID,
        }
