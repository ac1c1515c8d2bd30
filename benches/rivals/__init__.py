"""The comparisons that `peers.py` runs, inside the environment that has the peers."""
