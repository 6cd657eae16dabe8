"""One handler per queue, and the runner that calls them."""
