"""Finding, timing and naming the movements in a measured clip."""
