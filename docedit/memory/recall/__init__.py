"""Private. Searching memory, and choosing what goes to a model with an edit."""
