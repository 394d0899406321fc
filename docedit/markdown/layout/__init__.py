"""Lays out the blocks that an edit touches as the project's formatter would."""
