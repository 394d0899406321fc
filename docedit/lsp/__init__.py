"""Private. The language server: a front end over Workspace, for any editor that speaks the protocol."""
