"""How sure each edge is: averaging over plausible graphs, and the arrows that can be trusted."""
