"""Decides, on the controller, what a Windows host needs. The PowerShell modules only look and do."""
