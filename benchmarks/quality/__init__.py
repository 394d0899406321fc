"""How often a model edits correctly. See docs/quality.md."""
