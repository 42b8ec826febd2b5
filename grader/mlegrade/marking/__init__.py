"""The weighted checks, and what a good TA does around them: diagnosis, follow-through, pictures."""
