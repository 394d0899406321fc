"""Private. From sessions to proposals, which wait for the user's approval."""
