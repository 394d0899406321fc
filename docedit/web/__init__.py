"""Private. The editor page's server."""
