"""Private. small.md, medium.md, large.md and inbox.md: views over the sessions and items."""
