"""Agents on websites, answering anonymous visitors."""

from council_core.widgets.redaction import UNAVAILABLE, for_visitor
from council_core.widgets.sites import Site, Widgets

__all__ = ["UNAVAILABLE", "Site", "Widgets", "for_visitor"]
