"""Measure a knowledge base against what its user knows to be right."""
