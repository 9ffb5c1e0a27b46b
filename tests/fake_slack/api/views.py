"""Modals, the triggers that open them, and the Home tab."""

from dataclasses import dataclass

from ..block_kit.blocks import check_view
from ..block_kit.reading import nodes
from ..hazards import images_in
from ..refusal import Refusal, require
from ..surfaces import View
from .lookup import find_user, require_scope

TRIGGER_SECONDS = 3
STACK_DEPTH = 3


@dataclass
class Trigger:
    user: str
    expires_at: float
    used: bool = False


def issue_trigger(slack, user):
    trigger_id = slack.new_id("trigger.")
    slack.triggers[trigger_id] = Trigger(user.id, slack.now() + TRIGGER_SECONDS)
    return trigger_id


def open_modal(slack, args):
    _admit(slack, args["view"], "modal")
    user_id = _exchange_trigger(slack, args)
    view = View(slack.new_id("V"), user_id, args["view"])
    slack.modals[user_id] = [view]
    return {"view": view.to_json()}


def push(slack, args):
    view = _push(slack, _exchange_trigger(slack, args), args["view"])
    return {"view": view.to_json()}


def update(slack, args):
    field = "external_id" if args.get("external_id") else "view_id"
    require(args.get(field), "invalid_arguments", "needs view_id or external_id")
    for view in slack.open_views():
        if args[field] == (view.id if field == "view_id" else view.payload.get(field)):
            return _replace(slack, view, args)
    raise Refusal("not_found", "no such view is open")


def publish(slack, args):
    user = find_user(slack, args["user_id"])
    if home := slack.home(user):
        return _replace(slack, home, args)
    _admit(slack, args["view"], "home")
    slack.homes[user.id] = View(slack.new_id("V"), user.id, args["view"])
    return {"view": slack.home(user).to_json()}


def answer_submission(slack, view, response):
    """Do what the app's acknowledgement of a submitted modal asks for."""
    view.errors = {}
    match response:
        case {"response_action": "errors", "errors": dict(errors)}:
            inputs = {block["block_id"] for block in nodes(view.blocks, "input")}
            require(errors and errors.keys() <= inputs, "invalid_errors", f"inputs are {inputs}")
            view.errors = errors
        case {"response_action": "update", "view": payload}:
            _replace(slack, view, {"view": payload})
        case {"response_action": "push", "view": payload}:
            _push(slack, view.user, payload)
        case {"response_action": "clear"}:
            slack.modals[view.user].clear()
        case _:
            require(not response, "invalid_response_action", repr(response)[:200])
            slack.modals[view.user] = [v for v in slack.modals[view.user] if v is not view]


def _exchange_trigger(slack, args):
    trigger = slack.triggers.get(args.get("trigger_id"))
    require(trigger, "invalid_trigger_id")
    require(not trigger.used, "exchanged_trigger_id")
    require(slack.now() <= trigger.expires_at, "expired_trigger_id")
    trigger.used = True
    return trigger.user


def _push(slack, user_id, payload):
    stack = slack.modals[user_id]
    require(stack, "not_found", "no modal is open")
    require(len(stack) < STACK_DEPTH, "push_limit_reached")
    _admit(slack, payload, "modal")
    stack.append(View(slack.new_id("V"), user_id, payload, below=stack[-1]))
    return stack[-1]


def _replace(slack, view, args):
    require(args.get("hash", view.hash) == view.hash, "hash_conflict")
    _admit(slack, args["view"], view.payload["type"], replacing=view)
    view.show(args["view"])
    return {"view": view.to_json()}


def _admit(slack, payload, kind, replacing=None):
    check_view(payload, kind)
    if any(nodes(payload, "file_input")):
        require_scope(slack, "files:read")
    if external_id := payload.get("external_id"):
        taken = [v.payload.get("external_id") for v in slack.open_views() if v is not replacing]
        require(external_id not in taken, "duplicate_external_id")
    slack.previews.extend(images_in(payload["blocks"]))
