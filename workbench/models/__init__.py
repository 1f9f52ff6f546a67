"""The trained models, one module each."""
