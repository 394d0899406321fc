"""The routes under `api/`, which are private to the page."""
