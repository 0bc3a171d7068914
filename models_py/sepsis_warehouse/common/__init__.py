"""Errors, progress, atomic writes, checkpoints and other utilities that every package may import."""
