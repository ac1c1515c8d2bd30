"""The peers of `signals.py`. aeon needs an older NumPy than `rivals` is pinned to."""
