"""Posting, editing and deleting messages."""

from ..block_kit.blocks import check_message_blocks
from ..block_kit.controls import with_ids
from ..refusal import length, require
from ..surfaces import Content
from .lookup import (
    find_channel,
    find_message,
    find_user,
    find_writable_channel,
    is_false,
    is_true,
    live_thread,
)

POSTED_TEXT_CUT = 40_000
EDITED_TEXT_LIMIT = 4_000


def post_message(slack, args):
    addressee = slack.users.get(args["channel"])
    reachable = addressee and not addressee.deleted
    channel_id = slack.dm_with(addressee).id if reachable else args["channel"]
    return receipt(slack, post(slack, find_writable_channel(slack, channel_id), args))


def post_ephemeral(slack, args):
    channel = find_writable_channel(slack, args["channel"])
    user = find_user(slack, args["user"])
    require(channel.has(user) and not user.deleted, "user_not_in_channel")
    return {"message_ts": post(slack, channel, args, only_for=user.id).ts}


def update(slack, args):
    message = find_message(slack, args["channel"], args["ts"])
    require(message.from_app, "cant_update_message")
    size = length(args.get("text", ""))
    require(size <= EDITED_TEXT_LIMIT, "msg_too_long", f"text has {size} characters")
    rewrite(slack, message, args)
    return {**receipt(slack, message), "text": message.text}


def delete(slack, args):
    message = find_message(slack, args["channel"], args["ts"])
    require(message.from_app, "cant_delete_message")
    slack.remove(message)
    return {"channel": message.channel, "ts": message.ts}


def get_permalink(slack, args):
    channel = find_channel(slack, args["channel"])
    message = find_message(slack, channel.id, args["message_ts"])
    link = f"https://workspace.slack.example/archives/{channel.id}/p{message.ts.replace('.', '')}"
    if message.thread_ts:
        link += f"?thread_ts={message.thread_ts}&cid={channel.id}"
    return {"channel": channel.id, "permalink": link}


def post(slack, channel, args, only_for=None):
    message = slack.store(
        channel,
        slack.users[slack.bot_user_id],
        _content(args),
        thread_ts=live_thread(slack, channel, args.get("thread_ts")),
        metadata=checked_metadata(args),
        only_for=only_for,
    )
    previews_off = is_false(args.get("unfurl_links")) and is_false(args.get("unfurl_media"))
    unfurls = not (previews_off or only_for)
    slack.note_hazards(message, unfurls=unfurls, link_names=_links_names(args))
    return message


def rewrite(slack, message, args):
    slack.expire_overdue_streams()
    require(not message.streaming, "streaming_state_conflict")
    content = _content(args)
    before, after = ({block["type"] for block in c.blocks} for c in (message, content))
    loses_rich_text = "rich_text" in before and after and not after & {"rich_text", "markdown"}
    require(not loses_rich_text, "block_mismatch", "rich text cannot give way to other blocks")
    if "metadata" in args:
        message.metadata = checked_metadata(args)
    message.history.append(content)
    message.edited_ts = slack.new_ts()
    slack.note_hazards(message, link_names=_links_names(args))


def receipt(slack, message):
    return {"channel": message.channel, "ts": message.ts, "message": slack.message_json(message)}


def checked_metadata(args):
    if not (metadata := args.get("metadata")):
        return None
    require(isinstance(metadata, dict), "invalid_metadata_format")
    require(
        isinstance(metadata.get("event_type"), str)
        and isinstance(metadata.get("event_payload"), dict),
        "invalid_metadata_schema",
        "needs event_type and event_payload",
    )
    return metadata


def _content(args):
    text, blocks = args.get("text") or "", args.get("blocks") or []
    require(not args.get("attachments"), "invalid_attachments", "the fake takes blocks only")
    if markdown := args.get("markdown_text"):
        require(not (text or blocks), "markdown_text_conflict")
        blocks = [{"type": "markdown", "text": markdown}]
    require(text or blocks, "no_text")
    check_message_blocks(blocks)
    return Content(text[:POSTED_TEXT_CUT], with_ids(blocks))


def _links_names(args):
    return is_true(args.get("link_names")) or args.get("parse") == "full"
