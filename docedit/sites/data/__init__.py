"""Settings, navigation files and front matter, in any language, as one kind of tree. Nothing in them is run."""
