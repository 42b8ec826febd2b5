"""The mathematics of each assignment. Every expected value comes from here."""
