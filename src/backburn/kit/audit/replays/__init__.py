"""The script that shows a finding: what it plays, and how it is shrunk and written."""
