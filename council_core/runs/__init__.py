"""One question, from its arrival to its settlement.

Doors use `service.Runs`. Behind it, `worker` decides when a run starts, `execution` takes it from
admission to its end, and `attempts` stores each model call, which is what a recovery replays.
"""
