"""Training of the built-in models, on labelled files."""
