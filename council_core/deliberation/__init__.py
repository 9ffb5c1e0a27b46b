"""Seats answer, the lead judges, a split is debated once, and the lead merges.

Nothing here reads a clock, a socket or a database: a `Deliberation` is handed one function that
makes a call, so the same code runs live and replays a stored run.
"""
