"""Which node groups should grow, and which nodes can go."""
