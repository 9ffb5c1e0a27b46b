"""The doors. Each one parses, calls council_core and renders."""
