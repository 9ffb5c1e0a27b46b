"""Backing up, moving and deleting what is stored."""
