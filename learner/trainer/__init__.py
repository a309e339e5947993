"""The training process, and the only code that imports torch.

It never opens the database: starved of CPU while it held a lock, it would stall the house.
"""
