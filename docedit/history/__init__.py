"""Private. Safe writes, the append-only log and undo."""
