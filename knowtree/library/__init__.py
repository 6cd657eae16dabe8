"""`KnowledgeBase`, the one facade that the command line and Python programs call."""
