"""`workbench bench`: the product, timed beside the cheapest published system."""
