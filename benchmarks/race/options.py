"""The script as command-line options."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from benchmarks.race.script import SEATS, Script


def add_script_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the script")
    for name, default in asdict(Script()).items():
        each_seat = isinstance(default, tuple)
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=float if each_seat else type(default),
            nargs=len(SEATS) if each_seat else None,
            default=default,
            metavar="N",
            help="default: %(default)s",
        )


def script_from(options: Namespace) -> Script:
    return Script(**{name: getattr(options, name) for name in asdict(Script())})
