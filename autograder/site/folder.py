"""Put a new site in the place of an earlier one, and lose no file that somebody else wrote there."""

import json
import shutil
from pathlib import Path

from course_utils.atomic_write import write_atomically
from course_utils.work.backups import free_name, shown
from course_utils.work.rescue import files_in
from course_utils.work.stamps import file_digest

MARK = ".tokens-to-text-site"  # The digests of the site's own files. In the first releases it was empty.


def is_a_site(out: Path) -> bool:
    """Say whether a folder is an earlier site, or holds nothing but git's files."""
    return out.is_dir() and ((out / MARK).exists() or all(path.name == ".git" for path in out.iterdir()))


def put_in_place(root: Path, site: Path, out: Path) -> list[str]:
    """Move the files of `site` to `out`. Return a line if any file had to go to work/backups/.

    A file that somebody added stays. One of ours that they edited, or one that is in the way, is moved.
    """
    out.mkdir(exist_ok=True)
    (out / MARK).touch()
    listed = json.loads((out / MARK).read_bytes() or "{}")
    new = {path.relative_to(site).as_posix(): file_digest(path.read_bytes()) for path in files_in(site)}
    folders = {up.as_posix() for name in new for up in Path(name).parents}
    backup, moved = None, []
    for path in (path for top in out.iterdir() if top.name not in (".git", MARK) for path in files_in(top)):
        name = path.relative_to(out).as_posix()
        is_unlisted_page = not listed and name.partition("/")[0] in folders
        if not (name in listed or name in new or name in folders or is_unlisted_page):
            continue
        if not path.is_symlink() and file_digest(path.read_bytes()) in (listed.get(name), new.get(name)):
            path.unlink()
        else:
            backup = backup or free_name(root, out.name)
            (backup / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, backup / name)
            moved.append(name)
    write_atomically(out / MARK, json.dumps(new, indent=0))
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).replace(out / name)
    if not backup:
        return []
    names = ", ".join(moved[:5]) + (f" and {len(moved) - 5} more" if moved[5:] else "")
    return [f"kept: {names} may have been edited, so the old files are now in {shown(root, backup)}"]
