"""One-shot permission to send a question and evidence to a cloud model."""
