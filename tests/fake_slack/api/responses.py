"""Replies through a `response_url`, which work wherever the person was."""

from dataclasses import dataclass

from ..directory import Channel, User
from ..refusal import require
from ..surfaces import Message
from .chat import post, rewrite
from .lookup import is_false, is_true

USES = 5
LIFETIME_SECONDS = 30 * 60


@dataclass
class ResponseUrl:
    user: User
    channel: Channel
    original: Message | None  # the message whose button was pressed
    expires_at: float
    uses: int = 0


def issue_response_url(slack, user, channel, original=None):
    key = slack.new_id("R")
    slack.response_urls[key] = ResponseUrl(user, channel, original, slack.now() + LIFETIME_SECONDS)
    return f"{slack.url}/respond/{key}"


def respond(slack, key, body):
    url = slack.response_urls.get(key)
    require(url and slack.now() <= url.expires_at, "expired_url")
    require(url.uses < USES, "used_url")
    url.uses += 1
    if url.original and is_true(body.get("delete_original")):
        slack.remove(url.original)
    elif url.original and not is_false(body.get("replace_original")):
        require(not url.original.deleted, "message_not_found")
        rewrite(slack, url.original, body)
    else:
        post_response(slack, url.user, url.channel, body)


def post_response(slack, user, channel, body):
    public = body.get("response_type") == "in_channel"
    post(slack, channel, body, only_for=None if public else user.id)
