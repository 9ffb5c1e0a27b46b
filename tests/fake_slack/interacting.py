"""What people do with the app's interface: press, pick, fill in, submit and run commands.

A step that Slack's client would not allow fails the test with an `AssertionError`.
"""

from contextlib import contextmanager

from .api.responses import issue_response_url, post_response
from .api.views import answer_submission, issue_trigger
from .block_kit.blocks import check_suggestions
from .block_kit.controls import controls
from .block_kit.elements import options_of
from .block_kit.reading import read
from .refusal import Refusal, length
from .surfaces import View
from .workspace import Call


class Interacting:
    """Part of `FakeSlack`. Each step that reaches the app returns its `Ack`."""

    async def click(self, user, surface, label, nth=0):
        self._assert_on_screen(user, surface)
        actions = [action for shown, action in surface.presses if shown == label]
        assert -len(actions) <= nth < len(actions), f"No {label!r} among {surface.buttons}"
        return await self._act(user, surface, actions[nth])

    async def select(self, user, surface, action_id, choice, typed=None):
        """Make `choice` the whole selection: labels, or people and channels. None clears it.

        An external menu is searched for `typed`, by default the label itself.
        """
        self._assert_on_screen(user, surface)
        control = surface.control(action_id)
        choices = choice if isinstance(choice, list) else [choice] if choice else []
        most = control.element.get("max_selected_items", len(choices)) if control.holds_many else 1
        assert len(choices) <= most, f"{action_id!r} takes at most {most}"
        if control.noun == "option":
            chosen = [await self._option(user, surface, control, c, typed) for c in choices]
        else:
            chosen = [self._id_of(one) for one in choices]
        value = chosen if control.holds_many else next(iter(chosen), None)
        surface.state[control.key] = value
        if control.reports_changes:
            return await self._act(user, surface, control.address | control.holding(value))
        return None

    async def suggest(self, user, surface, action_id, typed):
        """The options that an external menu offers for `typed`."""
        control = surface.control(action_id)
        assert "external" in control.kind, f"{action_id!r} is a {control.kind}"
        least = control.element.get("min_query_length", 3)
        assert len(typed) >= least, f"{action_id!r} searches from {least} characters"
        ack = await self._interact(
            user, "block_suggestion", value=typed, **control.address, **self._origin(surface)
        )
        with self._judging("block_suggestion", ack):
            check_suggestions(ack.payload)
        return options_of(ack.payload)

    def type(self, view, action_id, text):
        control = view.control(action_id)
        assert control.value_field == "value", f"{action_id!r} is a {control.kind}"
        most = control.element.get("max_length", 3000)
        assert length(text) <= most, f"{action_id!r} takes at most {most} characters"
        view.state[control.key] = text or None

    def attach(self, view, action_id, files):
        control = view.control(action_id)
        assert control.kind == "file_input", f"{action_id!r} is a {control.kind}"
        assert len(files) <= control.element.get("max_files", 10), "Too many files"
        if allowed := control.element.get("filetypes"):
            assert all(file.filetype in allowed for file in files), f"Only {allowed} are taken"
        view.state[control.key] = [file.to_json() for file in files]

    async def submit(self, user, view):
        self._assert_on_screen(user, view)
        assert "submit" in view.payload, f"{view} has no submit button"
        for control in controls(view.blocks):
            if control.block["type"] == "input":
                _assert_filled_in(control, view.value_of(control))
        trigger_id = issue_trigger(self, user)
        ack = await self._interact(
            user, "view_submission", view=view.to_json(), trigger_id=trigger_id, response_urls=[]
        )
        with self._judging("view_submission", ack):
            answer_submission(self, view, ack.payload)
        return ack

    async def close_modal(self, user):
        stack = self.modals[user.id]
        view = stack.pop()
        if cleared := view.payload.get("clear_on_close", False):
            stack.clear()
        if view.payload.get("notify_on_close"):
            return await self._interact(
                user, "view_closed", view=view.to_json(), is_cleared=cleared
            )
        return None

    async def command(self, user, channel, command, text=""):
        assert "commands" in self.scopes, "Slash commands need the commands scope"
        assert not user.outside, "People from another company cannot run the app's commands"
        form = {
            "command": command,
            "text": text,
            "team_id": self.team_id,
            "api_app_id": self.app_id,
            "channel_id": channel.id,
            "channel_name": channel.name,
            "user_id": user.id,
            "user_name": user.handle,
            "is_enterprise_install": "false",
            "response_url": issue_response_url(self, user, channel),
            "trigger_id": issue_trigger(self, user),
        }
        ack = await self.delivery.send("slash_commands", form)
        if ack.payload:
            with self._judging("slash_command", ack):
                post_response(self, user, channel, ack.payload)
        return ack

    async def shortcut(self, user, message, callback_id):
        assert "commands" in self.scopes, "Shortcuts need the commands scope"
        channel = self.channels[message.channel]
        return await self._interact(
            user,
            "message_action",
            callback_id=callback_id,
            channel={"id": channel.id, "name": channel.name},
            message=self.message_json(message),
            message_ts=message.ts,
            action_ts=self.new_ts(),
            response_url=issue_response_url(self, user, channel),
            trigger_id=issue_trigger(self, user),
        )

    def _assert_on_screen(self, user, surface):
        if isinstance(surface, View):
            visible = surface in (self.modal(user), self.home(user))
        else:
            visible = surface and not surface.deleted and surface.only_for in (None, user.id)
        assert visible, f"{user.name} is not looking at {surface}"

    async def _option(self, user, surface, control, label, typed):
        held = surface.value_of(control) if control.holds_many else []
        offered = [*held, *options_of(control.element)]
        if "external" in control.kind:
            opens_unprompted = control.element.get("min_query_length") == 0
            queries = [label, *[""] * opens_unprompted] if typed is None else [typed]
            for query in queries:
                if label not in _labels(offered):
                    offered += await self.suggest(
                        user, surface, control.element["action_id"], query
                    )
        assert label in _labels(offered), f"No {label!r} among {_labels(offered)}"
        option = offered[_labels(offered).index(label)]
        return {key: option[key] for key in ("text", "value", "description") if key in option}

    def _id_of(self, choice):
        for known in (*self.users.values(), *self.channels.values()):
            if choice in (known, known.id, known.name):
                return known.id
        raise AssertionError(f"No person or channel is {choice!r}")

    async def _act(self, user, surface, action):
        details = self._origin(surface)
        if not isinstance(surface, View):
            channel = self.channels[surface.channel]
            details["response_url"] = issue_response_url(self, user, channel, surface)
            details["state"] = surface.state_json()
        return await self._interact(
            user,
            "block_actions",
            actions=[{**action, "action_ts": self.new_ts()}],
            trigger_id=issue_trigger(self, user),
            **details,
        )

    def _origin(self, surface):
        if isinstance(surface, View):
            return {"container": {"type": "view", "view_id": surface.id}, "view": surface.to_json()}
        channel = self.channels[surface.channel]
        container = {
            "type": "message",
            "message_ts": surface.ts,
            "channel_id": channel.id,
            "is_ephemeral": bool(surface.only_for),
        }
        if surface.thread_ts:
            container["thread_ts"] = surface.thread_ts
        origin = {"container": container, "channel": {"id": channel.id, "name": channel.name}}
        # Slack does not store an ephemeral message, so it cannot send one back.
        return origin if surface.only_for else {**origin, "message": self.message_json(surface)}

    async def _interact(self, user, kind, **details):
        person = {"id": user.id, "username": user.handle, "name": user.handle}
        payload = {
            "type": kind,
            "api_app_id": self.app_id,
            "team": {"id": self.team_id, "domain": "workspace"},
            "user": {**person, "team_id": user.team_id},
            "enterprise": None,
            "is_enterprise_install": False,
            **details,
        }
        return await self.delivery.send("interactive", payload)

    @contextmanager
    def _judging(self, name, ack):
        """Hold an ack's payload to the same rules as a call."""
        try:
            yield
        except Refusal as refusal:
            self.note_rejection(Call(name, ack.payload), refusal)
            raise AssertionError(f"Slack refuses this {name} response: {refusal}") from None
        finally:
            self.changed()


def _labels(options):
    return [read(option["text"]) for option in options]


def _assert_filled_in(control, value):
    label = read(control.block["label"])
    assert value or control.block.get("optional"), f"{label!r} is required"
    if isinstance(value, str):
        assert length(value) >= control.element.get("min_length", 0), f"{label!r} is too short"
