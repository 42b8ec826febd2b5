"""Grades a whole class, from a platform's download to a folder of results."""
