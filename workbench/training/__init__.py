"""Training, one module a model."""
