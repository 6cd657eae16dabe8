"""What a chat model is asked, and how its replies are read."""
