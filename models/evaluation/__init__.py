"""Choosing settings, and scoring them on clips that had no part in the choice."""
