"""Starting a project of one's own from a template."""
