"""The papers' networks in Keras: shared blocks, one architecture for each name, and one training loop."""
