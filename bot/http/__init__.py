"""The one port that all doors share."""
