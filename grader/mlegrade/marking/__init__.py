"""Runs the checks on a student's answers, and says what is wrong with them."""
