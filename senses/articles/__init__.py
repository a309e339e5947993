"""The articles behind her headlines, fetched when she opens one."""
