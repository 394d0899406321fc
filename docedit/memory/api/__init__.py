"""Private. The parts of `Memory`. Each method is one transaction."""
