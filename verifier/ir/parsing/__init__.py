"""From text to operations: tokens, then types and attributes, then ops."""
