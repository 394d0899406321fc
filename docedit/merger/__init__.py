"""Private. Turns a model's operations into one checked ChangeSet."""
