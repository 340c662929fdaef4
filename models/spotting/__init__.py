"""Spotting with emotions, and its agreement with a coding sheet."""
