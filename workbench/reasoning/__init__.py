"""Retrieval, the search, and the trace of what happened."""
