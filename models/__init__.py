"""What is learned: classifiers, their evaluation and their storage."""
