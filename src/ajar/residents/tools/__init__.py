"""What a resident can do in a wake. `tool` says how one is written, and `toolbox` runs them."""
