"""`council demo`."""

from typing import Annotated

import typer

from bot.cli import new_app

app = new_app()


@app.command()
def demo(
    local: Annotated[
        bool, typer.Option("--local", help="Use a small local model even if there are keys.")
    ] = False,
    web: Annotated[bool, typer.Option("--web", help="Go straight to the web chat.")] = False,
) -> None:
    """Watch a council answer an example question. Your own data is left alone."""
    from bot.cli.demo.show import run_demo

    raise typer.Exit(run_demo(local=local, straight_to_web=web))
