"""A student's own copies of the assignments and of the project, in work/.

stamps.py    tells the course's text from a student's
match.py     finds which released cell each cell of a copy once was
merge.py     carries a student's cells into a corrected notebook
backups.py   keeps a file in work/backups/ before it is replaced
rescue.py    moves work that was done in release/ to work/
originals.py finds the blank notebooks
copies.py    makes the copies, and updates them
startup.py   what `course lab`, any other Jupyter server and a notebook's set-up cell do first
locate.py    finds the notebook that a path in `course check` means
"""
