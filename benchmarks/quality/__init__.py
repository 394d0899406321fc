"""How often a model edits correctly. See benchmarks/README.md."""
