"""Only its headers are used."""
