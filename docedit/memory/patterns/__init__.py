"""Private. What keeps coming back in recent sessions."""
