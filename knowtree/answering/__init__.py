"""Retrieval, and the planner, retriever, verifier and synthesizer that answer a question."""
