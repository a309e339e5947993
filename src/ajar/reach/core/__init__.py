"""Every decision that Reach makes. Whatever touches a file, a key or the network is passed in."""
