"""The HTML page that is drawn from a result."""
