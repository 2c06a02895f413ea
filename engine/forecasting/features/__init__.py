"""From a grid to a model's inputs."""
