"""What a step pays the pursuers. The evaders get the negative."""

STEP_REWARD = -1  # for a step without a capture
CAPTURE_REWARD = 10  # for each evader caught
