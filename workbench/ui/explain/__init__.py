"""The Explain tab: what a visitor has open, what they can do to it, and how it is shown."""
