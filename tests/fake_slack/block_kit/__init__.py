"""What Block Kit accepts, and how it reads on screen."""
