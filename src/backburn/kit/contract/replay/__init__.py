"""Running the environment, in a worker process: to find golden episodes, and to replay them."""
