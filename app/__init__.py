"""How people reach microexpr: HTTP, the command line and Python, with their settings."""
