"""Checks a deployed stack for the things that only AWS can settle."""
