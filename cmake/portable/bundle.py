"""bundle.py TOOLS COMMAND LIBRARIES LICENCES: adds to an installation the libraries that its
command needs, apart from glibc, each with its licence and the place of its source."""
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

HEADING = """The libraries in lib/leakscan are unchanged builds from conda-forge. Each is a file of
its own, which you may replace. The folders here hold their licences, and the recipes and patches
with which they were built from these sources.

"""


def needed_libraries(binary: Path, folder: Path) -> set[Path]:
    """Those of `folder` that it needs, at first hand or through others."""
    listing = subprocess.check_output(["readelf", "--dynamic", binary], text=True)
    names = re.findall(r"\(NEEDED\).*\[(.*)\]", listing)
    found = {folder / name for name in names if (folder / name).exists()}
    return found.union(*(needed_libraries(library, folder) for library in found))


def package_of(library: Path, tools: Path) -> dict[str, Any]:
    packages = (json.loads(path.read_text()) for path in (tools / "conda-meta").glob("*.json"))
    return next(package for package in packages
                if str(library.resolve().relative_to(tools)) in package["files"])


def credit(package: dict[str, Any], licences: Path) -> str:
    info = Path(package["extracted_package_dir"]) / "info"
    folder = licences / package["name"]
    shutil.copytree(info / "licenses", folder, dirs_exist_ok=True)
    shutil.copytree(info / "recipe", folder / "recipe", dirs_exist_ok=True)
    if package["license"].startswith("LGPL-3"):  # It is written as an addition to the GPL.
        shutil.copy("/usr/share/common-licenses/GPL-3", folder)
    recipe = next(path for name in ("rendered_recipe.yaml", "meta.yaml")
                  if (path := info / "recipe" / name).exists())
    source = re.findall(r"\burl:[\s-]+(\w+://\S+)", recipe.read_text())[0]
    return f"{package['name']} {package['version']} ({package['license']})\n    {source}\n"


def main(tools: Path, command: Path, libraries: Path, licences: Path) -> None:
    libraries.mkdir(parents=True, exist_ok=True)
    credits = set()
    for library in needed_libraries(command, tools / "lib"):
        shutil.copy(library, libraries)
        credits.add(credit(package_of(library, tools), licences))
    (licences / "SOURCES").write_text(HEADING + "".join(sorted(credits)))


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
