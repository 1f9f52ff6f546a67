"""Measurements that the docs report, each printed as Markdown tables."""
