"""Private. Workspace, the one door for every front end, with the Proposal that it commits and the Outcome."""
