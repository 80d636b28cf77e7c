"""Reads and checks lab.yml."""
