"""Train the selection controller (HiSCG equations 5 to 9), one part a module."""
