"""What an instructor does with an assignment: start it, verify it, build it."""
