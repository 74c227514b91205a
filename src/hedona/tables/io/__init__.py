"""Tables from and to files and frames."""
