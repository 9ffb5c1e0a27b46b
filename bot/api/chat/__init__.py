"""OpenAI's chat protocol, so that any client of it can ask a council."""
