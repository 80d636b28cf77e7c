"""The Windows half of the wsl2 target. It runs on the controller, but for start.ps1 and update.*."""
