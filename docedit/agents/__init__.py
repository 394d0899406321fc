"""Private. Memory and the merger, offered to coding agents."""
