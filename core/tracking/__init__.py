"""Following one face through a clip, and separating its head motion from its expression."""
