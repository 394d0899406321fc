"""The loop with the model, and what the model may search and read."""
