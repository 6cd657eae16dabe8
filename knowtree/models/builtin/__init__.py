"""Models that need no key or server. Their cards reuse the source's own words."""
