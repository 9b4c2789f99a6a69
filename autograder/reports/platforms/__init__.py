"""Make the files that an instructor uploads to a learning platform. Nothing here connects to a server.

upload.py      fills in the platform's own list of students with the final marks; read it first
formats.py     says which columns and rows Moodle, Canvas, Blackboard and Brightspace accept
moodle_zip.py  packs the feedback pages into a zip for Moodle
"""
