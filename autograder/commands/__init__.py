"""The instructor's commands, one file each: options in, messages out."""
