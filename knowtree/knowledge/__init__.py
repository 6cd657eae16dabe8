"""The rules for cards: cleaning, guards, candidates, clusters and the tree."""
