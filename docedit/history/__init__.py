"""Private. The append-only log of operations, each written all or nothing, and undo."""
