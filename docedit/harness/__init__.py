"""Private. Builds requests and decodes replies."""
