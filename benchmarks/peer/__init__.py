"""Knowtree beside LightRAG, in one run."""
