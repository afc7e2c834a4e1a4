"""Guesses for the kernel to check. Nothing here is trusted: a wrong guess loses a proof, and cannot make one."""
