"""Running elsewhere: on Hugging Face Spaces, or offline."""
