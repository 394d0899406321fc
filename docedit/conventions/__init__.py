"""What a project's conventions need beyond its files: remembered terms, and the programs that the user allows."""
