"""Clips with known motion, made by moving a portrait."""
