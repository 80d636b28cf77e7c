"""The folder with every file that a lab's locks name."""
