"""Micro-expression analysis of face video."""
