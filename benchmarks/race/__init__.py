"""Council beside its peers, on a scripted provider. See `python -m benchmarks.race --help`."""
