"""Map layers: found in files, lined up and put in SI units."""
