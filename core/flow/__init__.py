"""Dense optical flow from one reference to a batch of frames."""
