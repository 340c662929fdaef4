"""The page in the browser, and what it keeps: a coder's review."""
