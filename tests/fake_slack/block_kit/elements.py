"""The shapes of interactive elements and of rich text."""

from .rules import (
    Maybe,
    anything,
    array,
    boolean,
    expect,
    integer,
    one_of,
    plain_text,
    shape,
    string,
    text,
    typed,
)


def options_of(holder):
    groups = holder.get("option_groups", [holder])
    return [option for group in groups for option in group.get("options", [])]


def _option(label, **more):
    return shape(text=label, value=string(150), description=Maybe(label), **more)


def _one_list_of_options(element, path):
    listed = [key for key in ("options", "option_groups") if key in element]
    expect(len(listed) == 1, path, "needs either options or option_groups")


def _initial_is_offered(element, path):
    initial = element.get("initial_options", [element.get("initial_option")])
    for option in filter(None, initial):
        expect(option in options_of(element), path, "an initial option must match an option")


def _initial_fits(element, path):
    most = element.get("max_length", 3000)
    string(most, least=0)(element.get("initial_value", ""), f"{path}/initial_value")


def _menu_options(least):
    group = shape(label=plain_text(75), options=array(_MENU_OPTION, 100))
    return {
        "options": Maybe(array(_MENU_OPTION, 100, least)),
        "option_groups": Maybe(array(group, 100, least)),
    }


_MENU_OPTION = _option(plain_text(75))
_TICK_OPTION = _option(text(75))
_STYLE = Maybe(one_of("primary", "danger"))
_CONFIRM = shape(
    title=plain_text(100), text=text(300), confirm=plain_text(30), deny=plain_text(30), style=_STYLE
)
_ID = {"action_id": Maybe(string(255))}
_ACTION = {**_ID, "confirm": Maybe(_CONFIRM)}
_CHOICE = {**_ACTION, "focus_on_load": Maybe(boolean)}
_SELECT = {**_CHOICE, "placeholder": Maybe(plain_text(150))}
_MULTI = {**_SELECT, "max_selected_items": Maybe(integer(1))}
_SPOKEN = {"accessibility_label": Maybe(string(75))}
_FEEDBACK = shape(text=plain_text(75), value=string(2000), **_SPOKEN)
_CONVERSATIONS = {
    "default_to_current_conversation": Maybe(boolean),
    "filter": Maybe(
        shape(
            include=Maybe(array(one_of("im", "mpim", "private", "public"))),
            exclude_external_shared_channels=Maybe(boolean),
            exclude_bot_users=Maybe(boolean),
        )
    ),
}
_TYPED = {
    **_ID,
    "placeholder": Maybe(plain_text(150)),
    "initial_value": Maybe(string(least=0)),
    "focus_on_load": Maybe(boolean),
    "dispatch_action_config": Maybe(
        shape(trigger_actions_on=array(one_of("on_enter_pressed", "on_character_entered"), 2))
    ),
}

SUGGESTIONS = shape(_one_list_of_options, **_menu_options(least=0))

CHOICES = {
    "static_select": shape(
        _one_list_of_options,
        _initial_is_offered,
        initial_option=Maybe(_MENU_OPTION),
        **_menu_options(least=1),
        **_SELECT,
    ),
    "multi_static_select": shape(
        _one_list_of_options,
        _initial_is_offered,
        initial_options=Maybe(array(_MENU_OPTION)),
        **_menu_options(least=1),
        **_MULTI,
    ),
    "external_select": shape(
        initial_option=Maybe(_MENU_OPTION), min_query_length=Maybe(integer()), **_SELECT
    ),
    "multi_external_select": shape(
        initial_options=Maybe(array(_MENU_OPTION)), min_query_length=Maybe(integer()), **_MULTI
    ),
    "users_select": shape(initial_user=Maybe(string()), **_SELECT),
    "multi_users_select": shape(initial_users=Maybe(array(string(), least=0)), **_MULTI),
    "channels_select": shape(initial_channel=Maybe(string()), **_SELECT),
    "multi_channels_select": shape(initial_channels=Maybe(array(string(), least=0)), **_MULTI),
    "conversations_select": shape(
        initial_conversation=Maybe(string()), **_CONVERSATIONS, **_SELECT
    ),
    "multi_conversations_select": shape(
        initial_conversations=Maybe(array(string(), least=0)), **_CONVERSATIONS, **_MULTI
    ),
    "radio_buttons": shape(
        _initial_is_offered,
        options=array(_TICK_OPTION, 10),
        initial_option=Maybe(_TICK_OPTION),
        **_CHOICE,
    ),
    "checkboxes": shape(
        _initial_is_offered,
        options=array(_TICK_OPTION, 10),
        initial_options=Maybe(array(_TICK_OPTION)),
        **_CHOICE,
    ),
}

FIELDS = {
    "plain_text_input": shape(
        _initial_fits,
        multiline=Maybe(boolean),
        min_length=Maybe(integer(0, 3000)),
        max_length=Maybe(integer(1, 3000)),
        **_TYPED,
    ),
    "number_input": shape(
        is_decimal_allowed=boolean, min_value=Maybe(string()), max_value=Maybe(string()), **_TYPED
    ),
    "email_text_input": shape(**_TYPED),
    "url_text_input": shape(**_TYPED),
    "file_input": shape(filetypes=Maybe(array(string())), max_files=Maybe(integer(1, 10)), **_ID),
}

BUTTONS = {
    "button": shape(
        text=plain_text(75),
        value=Maybe(string(2000)),
        url=Maybe(string(3000)),
        style=_STYLE,
        **_SPOKEN,
        **_ACTION,
    ),
    "overflow": shape(
        options=array(_option(plain_text(75), url=Maybe(string(3000))), 5), **_ACTION
    ),
}

CONTEXT_BUTTONS = {
    "feedback_buttons": shape(positive_button=_FEEDBACK, negative_button=_FEEDBACK, **_ID),
    "icon_button": shape(
        icon=one_of("trash"),
        text=plain_text(75),
        value=Maybe(string(2000)),
        visible_to_user_ids=Maybe(array(string(), 10)),
        **_SPOKEN,
        **_ACTION,
    ),
}

IMAGE_KEYS = {
    "alt_text": string(2000),
    "image_url": Maybe(string(3000)),
    "slack_file": Maybe(anything),
}

_MARKS = ("bold", "italic", "strike", "code", "underline", "highlight", "unlink")
_MARKED = {"style": Maybe(shape(**dict.fromkeys(_MARKS, Maybe(boolean))))}
_INLINES = {
    "text": shape(text=string(), **_MARKED),
    "link": shape(url=string(3000), text=Maybe(string()), unsafe=Maybe(boolean), **_MARKED),
    "emoji": shape(name=string(), unicode=Maybe(string()), **_MARKED),
    "user": shape(user_id=string(), **_MARKED),
    "usergroup": shape(usergroup_id=string(), **_MARKED),
    "channel": shape(channel_id=string(), **_MARKED),
    "broadcast": shape(range=one_of("here", "channel", "everyone"), **_MARKED),
    "date": shape(timestamp=integer(), format=string(), fallback=Maybe(string()), **_MARKED),
}
_BORDER = Maybe(integer(0, 1))
_PARAGRAPH = {"rich_text_section": shape(elements=array(typed(_INLINES), least=0))}

RICH_TEXT_PART = typed(
    {
        **_PARAGRAPH,
        "rich_text_quote": shape(elements=array(typed(_INLINES)), border=_BORDER),
        "rich_text_preformatted": shape(
            elements=array(typed(_INLINES, ["text", "link"])),
            border=_BORDER,
            language=Maybe(string()),
        ),
        "rich_text_list": shape(
            style=one_of("bullet", "ordered"),
            elements=array(typed(_PARAGRAPH)),
            indent=Maybe(integer(0, 8)),
            offset=Maybe(integer()),
            border=_BORDER,
        ),
    }
)
