"""Whatever embeds, extracts or judges: a chat server or the built-in models."""
