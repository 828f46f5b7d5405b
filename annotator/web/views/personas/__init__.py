"""The routes and pages of personas."""
