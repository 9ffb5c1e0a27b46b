"""What calls cost, what is held for runs under way, and what is left."""
