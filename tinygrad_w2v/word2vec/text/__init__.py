"""From files to word numbers."""
