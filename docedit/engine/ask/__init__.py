"""Getting a proposal from a model. `route` is the way in."""
