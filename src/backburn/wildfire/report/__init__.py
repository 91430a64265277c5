"""Playing one incident, and writing down what happened."""
