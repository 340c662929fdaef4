"""Finding the movements in a recording of any length, one segment at a time."""
