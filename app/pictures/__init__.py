"""Pictures of a studied clip. They are made only when asked for."""
