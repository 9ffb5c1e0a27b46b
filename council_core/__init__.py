"""The product. It knows nothing of Slack, HTTP or the terminal."""
