"""The web chat and the website widget."""
