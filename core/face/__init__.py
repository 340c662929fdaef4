"""Finding faces in a frame and placing their landmarks."""
