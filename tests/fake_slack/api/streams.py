"""Streamed messages, which can only grow, and only for so long."""

import json
from dataclasses import replace

from ..block_kit.blocks import MARKDOWN_CHARACTERS, MESSAGE_BLOCKS, check_message_blocks
from ..block_kit.controls import with_ids
from ..refusal import Refusal, length, require
from ..surfaces import Content, Stream
from .chat import checked_metadata, receipt
from .lookup import find_message, find_user, find_writable_channel, live_thread

LIFETIME_SECONDS = 300
MESSAGE_BYTES = 10_600  # the smallest size at which Slack has been seen to refuse


def start(slack, args):
    channel = find_writable_channel(slack, args["channel"])
    thread_ts = live_thread(slack, channel, args.get("thread_ts"))
    require(thread_ts, "invalid_thread_ts")
    if not channel.is_dm:
        require(args.get("recipient_team_id"), "missing_recipient_team_id")
        require(args.get("recipient_user_id"), "missing_recipient_user_id")
        recipient = find_user(slack, args["recipient_user_id"])
        require(recipient.team_id == args["recipient_team_id"], "user_not_found", "in that team")
    stream = _grown(Stream(expires_at=slack.now() + LIFETIME_SECONDS), args)
    app = slack.users[slack.bot_user_id]
    message = slack.store(channel, app, _content(stream), thread_ts=thread_ts, stream=stream)
    slack.note_hazards(message)
    return {"channel": channel.id, "ts": message.ts}


def append(slack, args):
    message = _streaming_message(slack, args)
    require(args.get("markdown_text") or args.get("chunks"), "no_text")
    message.stream = _grown(message.stream, args)
    message.history.append(_content(message.stream))
    slack.note_hazards(message)
    return {"channel": message.channel, "ts": message.ts}


def stop(slack, args):
    message = _streaming_message(slack, args)
    stream = _with_blocks(_grown(message.stream, args), args.get("blocks") or [])
    message.metadata = checked_metadata(args)
    message.stream = None
    message.history.append(_content(stream))
    slack.note_hazards(message)
    return receipt(slack, message)


def _streaming_message(slack, args):
    message = find_message(slack, args["channel"], args["ts"])
    require(message.from_app, "message_not_owned_by_app")
    slack.expire_overdue_streams()
    require(message.streaming, "message_not_in_streaming_state")
    return message


def _grown(stream, args):
    """A copy with the call's additions, so that a refused call leaves the message as it was."""
    modes = [mode for mode in ("markdown_text", "chunks") if args.get(mode)]
    if not modes:
        return stream
    require(len(modes) == 1, "cannot_provide_both_markdown_text_and_chunks")
    require(stream.mode in (None, modes[0]), "streaming_mode_mismatch")
    grown = replace(stream, mode=modes[0])
    for chunk in args.get("chunks") or [{"type": "markdown_text", "text": args["markdown_text"]}]:
        grown = _with_chunk(grown, chunk)
    added = length(grown.markdown) - length(stream.markdown)
    require(added <= MARKDOWN_CHARACTERS, "msg_too_long", f"{added} characters in one call")
    size = len(grown.markdown.encode()) + grown.task_bytes
    require(not grown.markdown or size <= MESSAGE_BYTES, "msg_too_long", f"{size} bytes streamed")
    return grown


def _with_chunk(stream, chunk):
    match chunk:
        case {"type": "markdown_text", "text": str(text)}:
            return replace(stream, markdown=stream.markdown + text)
        case {"type": "blocks", "blocks": list(blocks)}:
            return _with_blocks(stream, blocks)
        case {"type": "plan_update", "title": str()} | {
            "type": "task_update",
            "id": str(),
            "title": str(),
            "status": "pending" | "in_progress" | "complete" | "error",
        }:
            return replace(stream, task_bytes=stream.task_bytes + len(json.dumps(chunk)))
    raise Refusal("invalid_chunks", repr(chunk)[:200])


def _with_blocks(stream, blocks):
    blocks = [*stream.blocks, *blocks]
    require(len(blocks) <= MESSAGE_BLOCKS, "msg_blocks_too_many")
    check_message_blocks(blocks)
    return replace(stream, blocks=with_ids(blocks))


def _content(stream):
    text = [{"type": "markdown", "text": stream.markdown}] if stream.markdown else []
    return Content(stream.markdown, text + stream.blocks)
