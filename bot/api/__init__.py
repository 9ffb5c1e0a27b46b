"""The HTTP API: runs, what they are made of, and OpenAI's chat protocol."""
