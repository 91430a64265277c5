"""Small environments, each as a flawed and a fixed pair. `backburn lesson` trains on both."""
