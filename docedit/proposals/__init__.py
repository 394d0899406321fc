"""What a reply makes of one or more files, before anything is written, and the account of it."""
