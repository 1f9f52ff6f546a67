"""The case base and the prompts built from it."""
