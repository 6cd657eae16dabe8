"""The `knowtree` command: arguments in, text or JSON out."""
