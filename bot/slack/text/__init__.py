"""Text on its way into and out of Slack. Pure functions, no I/O."""
