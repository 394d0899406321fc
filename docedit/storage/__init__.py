"""Private. Safe file writes, SQLite with migrations, and locks."""
