"""Private. The one loop: ask, merge, repair, review, commit."""
