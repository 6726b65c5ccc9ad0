"""Readers of tables and of other tools' logs. Nothing is unpickled or run, so a stranger's files are safe to open."""
