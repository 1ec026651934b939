"""What TensorFlow 1 trains with: optimizers, schedules, losses and checkpoints."""
