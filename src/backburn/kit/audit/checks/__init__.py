"""One module for each family of checks. Each holds its checks' wording, work and probes."""
