"""Private. The links between pages: finding them, resolving them, and making them follow an edit.

Paths here are absolute and written with `/`. Nothing here reads a file.
"""
