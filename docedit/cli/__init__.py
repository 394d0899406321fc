"""Private. The command line: it renders the engine's outcomes and holds no editing logic."""
