"""One call, with a second attempt raced against it if it stalls."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field

from council_core.models.calls import Failure, ModelError, Reply
from council_core.runs.pace import Tempo
from council_core.tasks import cancel

_MOST_RUNNERS = 3
_LOOK_SECONDS = 1.0


@dataclass(eq=False)
class Runner:
    is_hedge: bool
    reply: Reply = field(default_factory=Reply)
    failure: Failure | None = None
    started_at: float = field(default_factory=time.monotonic)
    ended_at: float | None = None


Attempting = Callable[[Runner, Callable[[], None]], Coroutine[None, None, None]]
"""Makes a runner's attempt, calling back as its text grows. Raises ModelError."""


class Race:
    def __init__(
        self, attempting: Attempting, tempo: Tempo, on_text: Callable[[str], None] | None
    ) -> None:
        self.runners = [Runner(is_hedge=False)]
        self.leader = self.runners[0]
        """Whose text counts. It is the result, however the race ends."""
        self._attempting, self._tempo, self._on_text = attempting, tempo, on_text
        self._running: dict[asyncio.Task[None], Runner] = {}
        self._tasks: list[asyncio.Task[None]] = []

    async def run(self) -> None:
        try:
            self._start(self.leader)
            while self._running:
                await self._next_event()
        finally:
            await cancel(*self._tasks)

    async def _next_event(self) -> None:
        done, _ = await asyncio.wait(
            self._running, timeout=self._until_next_look(), return_when=asyncio.FIRST_COMPLETED
        )
        for task in done & self._running.keys():
            runner = self._running.pop(task)
            task.result()
            if runner.failure is None:
                self.leader = runner
                self._running.clear()
                return
            if runner is self.leader and self._running:
                self.leader = next(iter(self._running.values()))
        if self._wants_another() and self._tempo.allows_hedge():
            self.runners.append(hedge := Runner(is_hedge=True))
            self._start(hedge)

    def _start(self, runner: Runner) -> None:
        async def attempt() -> None:
            try:
                await self._attempting(runner, lambda: self._wrote(runner))
            except ModelError as error:
                runner.failure = error.failure
            finally:
                runner.ended_at = time.monotonic()

        self._tasks.append(task := asyncio.create_task(attempt()))
        self._running[task] = runner

    def _wrote(self, runner: Runner) -> None:
        """One that is writing and is not behind has won, and the others stop costing money."""
        if len(runner.reply.text) < len(self.leader.reply.text):
            return
        self.leader = runner
        for task, rival in list(self._running.items()):
            if rival is not runner:
                del self._running[task]
                task.cancel()
        if self._on_text:
            self._on_text(runner.reply.text)

    def _wants_another(self) -> bool:
        """Not after a failure: a provider that refuses one more call will refuse the next."""
        if len(self.runners) >= _MOST_RUNNERS or any(runner.failure for runner in self.runners):
            return False
        return self._patience_left() <= 0

    def _patience_left(self) -> float:
        def left(reply: Reply) -> float:
            has_begun = reply.first_token_seconds is not None
            bearable = patience.midway if has_begun else patience.at_first
            return reply.heard_at + bearable - time.monotonic()

        patience = self._tempo.patience
        return max(left(runner.reply) for runner in self._running.values())

    def _until_next_look(self) -> float:
        """Output, or what other calls teach, can shorten the patience at any moment."""
        left = self._patience_left()
        return left if 0 < left < _LOOK_SECONDS else _LOOK_SECONDS
