"""Hybrid search. A database only shortlists; the ranking is the same code for all of them."""
