"""What a terminal shows. Rich is slow to import, so only commands that draw load this."""
