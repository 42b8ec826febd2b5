"""From what a student handed in to the statements worth running. Nothing here runs them."""
