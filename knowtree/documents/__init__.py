"""Files become Markdown, sentences and chunks."""
