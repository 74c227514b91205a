"""Getting aerial and street pictures of homes."""
