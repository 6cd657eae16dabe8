"""Types, settings, errors and text primitives that every layer uses."""
