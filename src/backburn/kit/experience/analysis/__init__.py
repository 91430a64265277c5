"""What a log can tell: its coverage, estimates of a policy, and the weights of a reward."""
