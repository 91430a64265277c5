"""What people do: resources, orders, travel and suppression."""
