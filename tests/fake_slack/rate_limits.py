"""Slack's rate limits, at the least that it promises."""

from collections import defaultdict, deque
from math import ceil

from .methods import METHODS

CALLS_A_MINUTE = {2: 20, 3: 50, 4: 100, 5: 300}
POST_BURST = 5


class RateLimits:
    def __init__(self, clock):
        self._clock = clock
        self._recent = defaultdict(deque)
        self._backlog_clears_at = {}

    def admit(self, method, channel):
        """Count a call and return 0, or return the whole seconds to wait."""
        now, recent = self._clock(), self._recent[method]
        while recent and recent[0] <= now - 60:
            recent.popleft()
        if len(recent) >= CALLS_A_MINUTE[METHODS[method].tier]:
            return ceil(recent[0] + 60 - now)
        if method == "chat.postMessage":
            # Each post takes up a second of its channel's time, and a short backlog is tolerated.
            backlog = max(0, self._backlog_clears_at.get(channel, now) - now) + 1
            if backlog > POST_BURST:
                return ceil(backlog - POST_BURST)
            self._backlog_clears_at[channel] = now + backlog
        recent.append(now)
        return 0
