"""The trusted rules. Nothing outside this package says `proved`, and nothing inside it guesses."""
