"""The state of the one workspace: what is in it, and the record of what the app did there."""

import asyncio
import itertools
import mimetypes
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from urllib.parse import quote

from .directory import APP_ID, BOT_ID, BOT_USER_ID, TEAM_ID, Channel, File, Group, User
from .hazards import images_in, links_in, pings_in
from .surfaces import Message


@dataclass(eq=False)
class Call:
    method: str
    args: dict = field(repr=False)
    at: float = field(default_factory=time.monotonic, repr=False)
    error: str | None = None
    detail: str = ""


class Workspace:
    team_id = TEAM_ID
    app_id = APP_ID
    bot_id = BOT_ID
    bot_user_id = BOT_USER_ID
    bot_token = "xoxb-fake"
    app_token = "xapp-fake"
    signing_secret = "fake-signing-secret"

    def __init__(self, scopes):
        self.scopes = list(scopes)
        self.url = None
        self.users = {BOT_USER_ID: User(BOT_USER_ID, "Council", bot_id=BOT_ID)}
        self.channels = {}
        self.groups = {}
        self.files = {}
        self.posted = defaultdict(dict)  # by channel id, then ts
        self.whispered = []
        self.modals = defaultdict(list)  # each user's stack
        self.homes = {}
        self.triggers = {}
        self.response_urls = {}
        self.upload_lengths = {}

        self.calls = []
        self.rejected = []
        self.throttled = []
        self.uploads = []
        self.pings = []
        self.previews = []

        self._serial = itertools.count(1)
        self._last_microsecond = 0
        self._skipped_seconds = 0
        self._change = asyncio.Event()

    def add_user(self, name, admin=False, guest=False, outside=False):
        user = User(self.new_id("U"), name, admin, guest, outside)
        return self.users.setdefault(user.id, user)

    def add_channel(
        self, name, private=False, shared_outside=False, bot_is_member=True, members=None
    ):
        kind = "group" if private else "channel"
        channel = Channel(self.new_id("C"), name, kind, shared_outside, bot_is_member, members)
        return self.channels.setdefault(channel.id, channel)

    def dm_with(self, user):
        channel = Channel(f"D{user.id[1:]}", "directmessage", "im", members=[user])
        return self.channels.setdefault(channel.id, channel)

    def add_group(self, handle, members):
        group = Group(self.new_id("S"), handle, list(members))
        return self.groups.setdefault(group.id, group)

    def add_file(self, name, data, mimetype=None, connect_stub=False):
        file_id = self.new_id("F")
        mimetype = mimetype or mimetypes.guess_type(name)[0] or "application/octet-stream"
        url = f"{self.url}/files-pri/{TEAM_ID}-{file_id}/{quote(name, safe='')}"
        content = data.encode() if isinstance(data, str) else data
        self.files[file_id] = File(file_id, name, content, mimetype, url, connect_stub)
        return self.files[file_id]

    def messages(self, channel):
        """The top level of a channel, whoever wrote it."""
        posted = self.posted[channel.id].values()
        return [message for message in posted if not message.thread_ts and not message.deleted]

    def replies(self, message):
        """The app's replies in the thread that a message starts or belongs to."""
        return [reply for reply in self.thread(message) if reply.from_app]

    def thread(self, message):
        """Everybody's replies in that thread."""
        posted = self.posted[message.channel].values()
        return [reply for reply in posted if reply.thread_ts == message.root_ts]

    def ephemerals(self, user):
        return [m for m in self.whispered if m.only_for == user.id and not m.deleted]

    def modal(self, user):
        stack = self.modals[user.id]
        return stack[-1] if stack else None

    def home(self, user):
        return self.homes.get(user.id)

    def calls_to(self, method):
        return [call for call in self.calls if call.method == method]

    async def until(self, condition, timeout=20):  # noqa: ASYNC109
        """Wait for `condition()` to be truthy, and return it."""
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if time.monotonic() >= deadline:
                raise AssertionError(f"Still waiting after {timeout} s.\n{self.describe()}")
            # The condition may be about something outside Slack, so look again soon anyway.
            timer = asyncio.get_running_loop().call_later(0.05, self.changed)
            await self._change.wait()
            timer.cancel()
        return result

    def describe(self):
        sections = {
            "Rejected calls": self.rejected,
            "Throttled calls": self.throttled,
            "Messages": [m for channel in self.posted.values() for m in channel.values()],
            "Ephemeral messages": self.whispered,
            "Views": self.open_views(),
        }
        return "\n".join(
            f"{title}:" + "".join(f"\n  {item!r}" for item in items[-30:])
            for title, items in sections.items()
            if items
        )

    def advance(self, seconds):
        """Age triggers, response URLs, streams and rate limits without waiting."""
        self._skipped_seconds += seconds
        self.expire_overdue_streams()

    def expire_streams(self):
        for message in self._streaming():
            message.stream = None
        self.changed()

    # What follows is for the other parts of the fake, rather than for tests.

    def now(self):
        return time.monotonic() + self._skipped_seconds

    def changed(self):
        self._change.set()
        self._change = asyncio.Event()

    def new_id(self, prefix):
        return f"{prefix}{next(self._serial):08d}"

    def new_ts(self):
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06d}".format(*divmod(self._last_microsecond, 1_000_000))

    def open_views(self):
        return [*itertools.chain(*self.modals.values()), *self.homes.values()]

    def store(self, channel, author, content, **details):
        message = Message(
            channel.id, self.new_ts(), author.id, [content], bot_id=author.bot_id, **details
        )
        if message.only_for:
            self.whispered.append(message)
        else:
            self.posted[channel.id][message.ts] = message
        self.changed()
        return message

    def remove(self, message):
        """Delete a message. A parent stays, as a tombstone, for as long as it has replies."""
        message.deleted, message.stream = True, None
        posted = self.posted[message.channel]
        if message.thread_ts:
            posted.pop(message.ts, None)
        root = posted.get(message.root_ts)
        if root and root.deleted and not self.thread(root):
            del posted[root.ts]
        self.changed()

    def message_json(self, message):
        data = message.to_json()
        if message.deleted:
            data = {
                "type": "message",
                "subtype": "tombstone",
                "ts": message.ts,
                "user": "USLACKBOT",
                "text": "This message was deleted.",
                "hidden": True,
            }
        if not message.thread_ts and (replies := self.thread(message)):
            data |= {"thread_ts": message.ts, "reply_count": len(replies)}
        return data

    def note_hazards(self, message, *, unfurls=False, link_names=False):
        """Record the pings and fetches that a message's latest version adds to the earlier ones."""
        content = message.history[-1]
        fetched = images_in(content.blocks) + (links_in(content) if unfurls else [])
        for record, found in (
            (self.pings, pings_in(content, link_names=link_names)),
            (self.previews, Counter(set(fetched))),
        ):
            record.extend((found - message.hazards).elements())
            message.hazards |= found

    def note_rejection(self, call, refusal):
        call.error, call.detail = refusal.error, refusal.detail
        self.rejected.append(call)

    def expire_overdue_streams(self):
        for message in self._streaming():
            if message.stream.expires_at <= self.now():
                message.stream = None

    def _streaming(self):
        return [m for channel in self.posted.values() for m in channel.values() if m.stream]
