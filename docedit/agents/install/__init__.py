"""Installing docedit in Claude Code, cron and launchd, and removing it again."""
