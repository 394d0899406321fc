"""Private. One adapter per wire protocol, the command adapter and the embedded model."""
