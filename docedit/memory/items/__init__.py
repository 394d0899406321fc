"""Private. Items: the remembered facts, one file each."""
