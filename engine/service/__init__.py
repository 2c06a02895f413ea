"""The one owner of an open plant, which keeps it current and announces what changed."""
