"""Who gets what: which reading of the work counts, follow-through, and the points."""
