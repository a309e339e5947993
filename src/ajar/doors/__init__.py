"""What every door shares: the protocol, and the sending of posts."""
