"""What writes the conclusions: the shipped generator, or a language model of the owner's choice."""
