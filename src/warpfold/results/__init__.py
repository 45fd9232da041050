"""Results as plain records, and the folder that stores them."""
