"""From what a user calls a release to the release."""

from pathlib import Path

from .bare import BareFile
from .errors import TimeprobeError
from .files import PathLike, bundled
from .hub.cache import PREFIX, cached
from .release import MANIFEST, Folder, Release


def load(release: Release | PathLike | None = None) -> Release:
    """Open a release folder, a bundled version, `hf:REPO_ID[@VERSION]` or a bare JSONL file of rows.

    The default is the newest bundled version.
    """
    if isinstance(release, Release):
        return release
    if str(release).startswith(PREFIX):
        return Release(cached(str(release).removeprefix(PREFIX)))
    versions = {file.parent.name: file.parent for file in bundled("releases").glob(f"*/{MANIFEST}")}
    if release is None:
        release = versions[max(versions, key=lambda version: [int(n) for n in version.split(".")])]

    path = Path(release)
    if not path.exists() and str(release) in versions:
        path = versions[str(release)]
    if path.name == MANIFEST and path.is_file():
        path = path.parent
    if path.is_file():
        return Release(BareFile(path))
    if not path.is_dir():
        raise TimeprobeError(f"{release}: no such release folder, file or bundled version.")
    if not (path / MANIFEST).is_file():
        raise TimeprobeError(f"{release} is not a release: it has no {MANIFEST}.")
    return Release(Folder(path))
