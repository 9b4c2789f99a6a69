"""The students' commands, one file each: options in, messages out."""
