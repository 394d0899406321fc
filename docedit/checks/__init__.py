"""Private. What is wrong with a page, and what a revision made wrong that was not before."""
