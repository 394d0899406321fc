"""Private. Finds where a quote stands in a text, however loosely it was remembered."""
