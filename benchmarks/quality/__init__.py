"""How often a model edits correctly. See docs/performance.md."""
