"""What a rule does, measured from its runs."""
