"""Long work that survives a crash.

A job's folder is the whole truth about it, and its results are written once. The database only
hands out tasks, each of which is safe to repeat, and it is refilled from the folders.
"""
