"""Many runs at once: sweeps, learning curves and races."""
