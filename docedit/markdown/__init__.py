"""Private. Block structure, markers and their threads."""
