"""Private. Takes in the sessions and memories of other tools."""
