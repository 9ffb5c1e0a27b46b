"""What a council is worth: on a team's own questions, and in real use.

`questions` reads the file, `evaluator` has each question answered and graded, `scores` adds the
grades up, and `report` writes them down. `stats` stands alone, and reads the runs of real use.
"""

KEY_PREFIX = "eval:"
"""Starts the idempotency key of every run that an evaluation makes."""
