"""The tree in forms that people study from."""
