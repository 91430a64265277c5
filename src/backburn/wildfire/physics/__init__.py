"""What fire does: moisture, surface and crown fire, spread, airflow and spotting."""
