"""What people write down for one another."""
