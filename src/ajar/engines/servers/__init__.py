"""Models on servers. The engine and Reach both ask through an `Api`."""
