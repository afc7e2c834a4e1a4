"""Comparing two modules, function by function, whatever their source."""
