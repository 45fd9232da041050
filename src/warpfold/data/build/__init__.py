"""From a table to series."""
