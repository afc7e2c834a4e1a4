"""Finding counterexamples. The search is untrusted, as all that it finds is judged by `replay`."""
