"""The email door."""
