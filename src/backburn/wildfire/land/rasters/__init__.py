"""Map layers: read from files, lined up, put in SI units, checked and coarsened."""
