"""EntailmentBank, the starter pack and users' files."""
