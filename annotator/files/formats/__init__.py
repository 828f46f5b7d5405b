"""One reader for each kind of file. All give the same records."""
