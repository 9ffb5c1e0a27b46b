"""A strict stand-in for Slack, served on loopback, for a real Bolt app to talk to.

`FakeSlack` is the only entry point. Behind it, `workspace` holds the state; `gateway` and `api/`
answer the app's calls; `chatting` and `interacting` play the people; and `delivery` carries what
they do to the app. Where Slack's behaviour is undocumented, the fake mostly takes the harsher
reading.
"""

from .delivery import Ack, NoAck
from .directory import Channel, File, Group, User
from .server import ALL_SCOPES, FakeSlack
from .surfaces import Message, View

__all__ = [
    "ALL_SCOPES",
    "Ack",
    "Channel",
    "FakeSlack",
    "File",
    "Group",
    "Message",
    "NoAck",
    "User",
    "View",
]
