"""Test-case reduction: a smaller program and fewer passes that show the same fault."""
