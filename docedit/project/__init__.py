"""Private. Finds the project and reads settings."""
