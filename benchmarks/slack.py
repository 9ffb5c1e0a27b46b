"""40 councils at once in 10 channels, with Slack's rate limits on, while people keep clicking.

    python -m benchmarks.slack [--seed N]

`council serve` is a process of its own. The fake Slack allows the least that each tier promises.
"""

import argparse
import asyncio
import random
import re
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import percentile, print_table
from tests.cli.setting_up import write_config
from tests.support.council import merge, phase_of, ruling, split
from tests.support.model_server import ModelServer, Says
from tests.support.process import Served
from tests.support.slack import Office

COUNCILS, CHANNELS = 40, 10
FIRST_TOKEN = {"alpha": 1, "beta": 2, "gamma": 4}
COMMANDS = ("list", "models", "credits", "help", "stats", "show default", "")
ANSWER = "Yes. " + "The terms allow it. " * 100 + "End."


def number_in(request) -> int:
    return int(re.search(r"ticket (\d+)", request.text)[1])


def respond(request, chance: random.Random) -> Says:
    lead = {
        "verdict": ruling(ANSWER) if number_in(request) % 3 else split(),
        "merge": merge(ANSWER),
    }
    text = lead.get(phase_of(request), lambda _: f"{request.model}: {ANSWER}")(request)
    delay = FIRST_TOKEN[request.model] * chance.lognormvariate(0, 0.3)
    return Says(chunks=re.findall(r"(?s).{1,50}", text), delay=delay, words_per_second=70)


async def keep_clicking(slack: Office, chance: random.Random, acks: dict[str, list[float]]) -> None:
    clicks = 0
    while True:
        await asyncio.sleep(0.1)
        user = slack.users[chance.choice(list(slack.users)[2:])]
        ack = await slack.command(user, slack.general, "/council", chance.choice(COMMANDS))
        acks["command"].append(ack.seconds)
        posted = (message for channel in slack.posted.values() for message in channel.values())
        if messages := [each for each in posted if each.buttons]:
            message, clicks = chance.choice(messages), clicks + 1
            label = "Stop" if "Stop" in message.buttons else ("Read response", "👍")[clicks % 2]
            acks["click"].append((await slack.click(slack.colleague, message, label)).seconds)


async def measure(home: Path, seed: int) -> None:
    chance, acks = random.Random(seed), defaultdict(list)
    async with (
        Office(rate_limits=True) as slack,
        ModelServer(lambda request: respond(request, chance)) as models,
    ):
        channels = [slack.add_channel(f"channel-{number}") for number in range(CHANNELS)]
        askers = [slack.add_user(f"Asker {number}") for number in range(COUNCILS)]
        write_config(home, models.url)
        async with Served(home, slack):
            await slack.until(lambda: slack.sockets and slack.calls_to("usergroups.list"))
            clicking = asyncio.create_task(keep_clicking(slack, chance, acks))
            asks = (
                slack.mention(f"What about ticket {n}?", by=asker, channel=channels[n % CHANNELS])
                for n, asker in enumerate(askers)
            )
            questions, whole_at = await asyncio.gather(*asks), {}

            def all_delivered() -> bool:
                for number, question in enumerate(questions):
                    if number not in whole_at and slack.answer_to(question) == ANSWER:
                        whole_at[number] = time.monotonic()
                return all(slack.in_slot(question, "card") for question in questions)

            while not all_delivered():  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            clicking.cancel()
            for question in questions:
                await slack.settled(question)

    acks["question"] = [question.acks[0].seconds for question in questions]
    completed = (request for request in models.requests if request.usage)
    written_at = {number_in(request): request.ended for request in completed}
    late = [max(whole_at[number] - written_at[number], 0) for number in whole_at]
    rows = [(f"Acknowledging a {kind}", seconds) for kind, seconds in sorted(acks.items())]
    print_table(
        ["", "Count", "p50, ms", "p99, ms"],
        [
            (what, len(seconds), *(round(1000 * percentile(seconds, p)) for p in (50, 99)))
            for what, seconds in [*rows, ("From the lead's end to the whole answer", late)]
        ],
    )
    once = sum(
        len(slack.replies(each)) == 3 and slack.answer_to(each) == ANSWER for each in questions
    )
    streamed = sum(not call.error for call in slack.calls_to("chat.startStream"))
    print(
        f"{once} of {COUNCILS} delivered whole and once, {streamed} of them streamed. "
        f"{len(slack.throttled)} calls were told to wait, and {len(slack.rejected)} were rejected."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    with TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder), parser.parse_args().seed))
