"""Private. Turns located operations into edits that fit the document."""
