"""Where pairs of programs come from: files, a pipeline of a compiler, lit tests, and rules."""
