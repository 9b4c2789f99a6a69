"""What goes back to a platform: one file a platform, and `upload.py` for what they share."""
