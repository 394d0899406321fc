"""Private. Sessions: the records of edits and of imported conversations."""
