"""Builds sample downloads, and reads what a run wrote."""

import csv
import zipfile


def unpacked(folder, entries):
    for name, text in entries.items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(text.encode())
    return folder


def zipped(path, entries, date=None):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in entries.items():
            archive.writestr(zipfile.ZipInfo(name, date) if date else name, text)
    return path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def written(out):
    """Every file of the results, without the store."""
    paths = (path for path in out.rglob("*") if path.is_file() and ".mlegrade" not in path.parts)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in paths}
