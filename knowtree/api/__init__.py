"""The HTTP service: requests in, JSON out. The library does the work."""
