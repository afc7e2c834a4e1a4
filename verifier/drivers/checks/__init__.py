"""Checking two modules, function by function: from files, or from any other driver."""
