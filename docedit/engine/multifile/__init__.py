"""One reply over the files within reach, as one operation."""
