"""Pairs that a real compiler makes: from one pipeline, or from the RUN lines of lit tests."""
