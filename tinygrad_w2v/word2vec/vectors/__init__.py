"""Trained vectors: their queries, scores and files."""
