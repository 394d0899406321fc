"""Measures memory: search, the cost of recall, and the extractor."""
