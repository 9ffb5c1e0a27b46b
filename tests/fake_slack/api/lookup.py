"""Turns a call's arguments into the things that they name."""

from ..refusal import require

# Slack may return fewer items than were asked for, so an app has to follow the cursor.
LARGEST_PAGE = 200


def is_true(value):
    return value in (True, "1", "true")


def is_false(value):
    return value in (False, "0", "false")


def require_scope(slack, scope):
    require(scope in slack.scopes, "missing_scope", f"needs {scope}")


def find_user(slack, user_id):
    require(user_id in slack.users, "user_not_found", user_id)
    return slack.users[user_id]


def find_channel(slack, channel_id):
    channel = slack.channels.get(channel_id)
    visible = channel and (channel.bot_is_member or channel.kind == "channel")
    require(visible, "channel_not_found", channel_id)
    return channel


def find_writable_channel(slack, channel_id):
    channel = find_channel(slack, channel_id)
    require(channel.bot_is_member or "chat:write.public" in slack.scopes, "not_in_channel")
    require(not channel.archived, "is_archived")
    return channel


def find_message(slack, channel_id, ts):
    message = slack.posted[find_channel(slack, channel_id).id].get(ts)
    require(message and not message.deleted, "message_not_found", ts)
    return message


def live_thread(slack, channel, thread_ts):
    """The thread that a reply joins: none, if its parent is gone."""
    parent = slack.posted[channel.id].get(thread_ts)
    return parent and parent.root_ts


def page(items, args):
    """One page of `items`, and the part of the response that leads to the next."""
    cursor = args.get("cursor") or "from:0"
    require(cursor.startswith("from:") and cursor[5:].isdigit(), "invalid_cursor")
    start = int(cursor[5:])
    end = start + min(int(args.get("limit", 0)) or 100, LARGEST_PAGE)
    next_cursor = f"from:{end}" if end < len(items) else ""
    return items[start:end], {"response_metadata": {"next_cursor": next_cursor}}
