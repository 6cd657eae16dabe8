"""Records, blobs and the vector index."""
