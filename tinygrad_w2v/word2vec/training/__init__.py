"""From word numbers to vectors."""
