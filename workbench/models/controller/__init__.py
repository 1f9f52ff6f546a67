"""HiSCG's selection controller (section 4.2): scores for facts, for sets of leaves and for steps."""
