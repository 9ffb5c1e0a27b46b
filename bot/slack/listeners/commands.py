"""Commands: typed after `/council` or a mention, or carried by a button."""

import re
from collections.abc import Awaitable, Callable
from functools import partial

from bot.slack.listeners import ROUTES
from bot.slack.listeners.picker import open_picker
from bot.slack.listeners.routes import Verb
from bot.slack.text.typed import Typed, split_words
from bot.slack.views.kit import Message
from bot.slack.visit import Visit
from council_core.errors import BadInput, CouncilError, did_you_mean
from council_core.roster.choice import Choice

_GREETING = re.compile(r"\W*(?:(?:hi|hello|hey|help)(?: there)?\W*)?", re.IGNORECASE)
_LONGEST_COMMAND = 1000
_FEWEST_WORDS_OF_A_QUESTION = 4


async def run_typed(visit: Visit, typed: Typed) -> None:
    """What follows `/council`. With nothing, or with a question, that opens the picker."""
    visit.choice = Choice.from_flags(typed.flags)
    first, *others = typed.text.casefold().split() or ["pick"]
    hint = did_you_mean(first, ROUTES.verbs)
    is_question = typed.text.endswith("?") or (
        len(others) + 1 >= _FEWEST_WORDS_OF_A_QUESTION and not hint
    )
    if is_question:
        await open_picker(visit, typed.text)
    else:
        await run_words(visit, split_words(typed.text) or [first])


async def run_words(visit: Visit, words: list[str]) -> None:
    visit.words = words
    if turn := re.fullmatch(r"page=(\d{1,6})", words[-1]):
        visit.page, words = int(turn[1]), words[:-1]
    verb, arguments = _verb_in(words)
    if verb is None:
        typed = " ".join(words[:1])[:80]
        hint = did_you_mean(typed, ROUTES.verbs)
        raise BadInput(f'There is no command "{typed}".{hint} "help" lists them all.')
    if not verb.takes(arguments):
        raise BadInput(f"Write it as: /council {verb.usage}")
    await verb.run(visit, *arguments)


async def recognise(visit: Visit, typed: Typed) -> Callable[[], Awaitable[None]] | None:
    """A message is a question unless it can only be a command: "List the risks" is a question."""
    visit.choice = Choice.from_flags(typed.flags)
    text = typed.text
    if len(text) > _LONGEST_COMMAND:
        return None
    if _GREETING.fullmatch(text) and not visit.files:
        return partial(_run_or_refuse, visit, ["help"])
    try:
        words = split_words(text if " " in text else text.rstrip(".!"))
    except BadInput:
        return None
    verb, arguments = _verb_in(words)
    if verb is None or "\n" in text or text.endswith("?") or not verb.takes(arguments):
        return None
    if arguments and not (await verb.fits(visit, arguments) if verb.fits else " " in verb.name):
        return None
    return partial(_run_or_refuse, visit, words)


async def _run_or_refuse(visit: Visit, words: list[str]) -> None:
    try:
        await run_words(visit, words)
    except CouncilError as error:
        await visit.say(Message.saying(str(error)))


def _verb_in(words: list[str]) -> tuple[Verb | None, list[str]]:
    for length in (2, 1):
        if verb := ROUTES.verbs.get(" ".join(words[:length]).casefold()):
            return verb, words[length:]
    return None, []
