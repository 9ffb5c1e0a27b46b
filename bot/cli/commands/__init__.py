"""One module for each command of `bot.cli.COMMANDS`."""
