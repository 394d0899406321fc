"""Whether links survive on real sites, and what following them costs."""
