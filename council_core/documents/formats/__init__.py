"""A module per file format, each imported with its library when first needed."""
