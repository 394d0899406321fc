"""Private. The memory folder and its two SQLite files."""
