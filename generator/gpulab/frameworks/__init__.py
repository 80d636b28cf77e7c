"""One package for each framework: its releases, and what they need."""
