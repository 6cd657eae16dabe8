"""Answering with no chat model: a short chain of evidence, and words from it only where they are sure."""
