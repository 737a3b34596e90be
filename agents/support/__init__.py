"""What the agents' machinery rests on: errors, and looking into users' classes and objects."""
