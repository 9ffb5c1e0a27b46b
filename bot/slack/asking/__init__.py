"""From a message that was stored to a run, and from the run to its reply."""
