"""What follows a refutation: explaining it, and shrinking its program."""
