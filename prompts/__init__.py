"""Every word that docedit sends to a model. Installed as the private package `docedit.prompts`."""
