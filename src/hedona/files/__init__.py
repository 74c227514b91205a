"""Writing, downloading and unpacking files so that a failure loses nothing."""
