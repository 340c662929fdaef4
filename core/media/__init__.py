"""Reading videos, image frames and arrays as one kind of clip, and writing video."""
