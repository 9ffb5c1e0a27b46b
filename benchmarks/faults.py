"""200 questions under random kills, provider faults and Slack faults.

    python -m benchmarks.faults [--postgres] [--seed N]

With --postgres there are two replicas on TEST_POSTGRES_URL, and some blows only pause one.
"""

import argparse
import asyncio
import random
import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.databases import empty_postgres
from tests.support.faults import FaultRun


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    blows = [signal.SIGKILL] * 10 + [signal.SIGTERM] * 2 + [signal.SIGSTOP] * 2 * options.postgres
    random.Random(options.seed).shuffle(blows)
    with (
        TemporaryDirectory() as home,
        (empty_postgres if options.postgres else nullcontext)() as url,
    ):
        run = FaultRun(Path(home), url, questions=200, blows=blows, seed=options.seed)
        outcome = asyncio.run(run.run())
    for what, count in sorted(outcome.counts.items()):
        print(f"{count:>6,}  {what}")
    print(*outcome.violations or ["Every promise was kept."], sep="\n")
    sys.exit(bool(outcome.violations))


if __name__ == "__main__":
    main()
