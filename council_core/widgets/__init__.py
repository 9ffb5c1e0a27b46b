"""Agents on websites, answering anonymous visitors."""

from council_core.widgets.redaction import for_visitor
from council_core.widgets.sites import Site, Widgets

__all__ = ["Site", "Widgets", "for_visitor"]
