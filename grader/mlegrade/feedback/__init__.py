"""Why an answer is wrong: errors explained, mistakes named, faults pointed at, and the data for pictures."""
