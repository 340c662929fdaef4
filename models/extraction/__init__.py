"""From the clips of a dataset to their features, without measuring any twice."""
