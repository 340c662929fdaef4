"""Where things lie on a face and how they move, in face units. NumPy only."""
