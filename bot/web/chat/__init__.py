"""What the chat page asks of the server."""
