"""Private. Line endings, words and the ChangeSet that carries every edit."""
