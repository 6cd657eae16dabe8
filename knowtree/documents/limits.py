"""How large a file may be. docs/formats.md states each limit."""

MAX_BYTES = 100 * 2**20
MAX_PAGES = 5000
"""Pages of a PDF, frames of an image, or slides."""
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_PIXELS = 150_000_000
"""Of one picture."""
