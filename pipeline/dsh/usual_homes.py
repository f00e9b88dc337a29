"""Where DSH and its desktop apps keep their homes, when nothing says otherwise."""

import glob
import os
from pathlib import Path

_DESKTOP = "dsh-desktop/harness"  # below the directory in which the system lets an app keep its data
_WINDOWS_DRIVES = "/mnt/?"  # where WSL mounts them


def usual_homes() -> list[Path]:
    """Those that exist and hold sessions. The official desktop app shares ~/.dsh with the command line."""
    user = Path(os.path.expanduser("~"))
    app_data = [
        os.environ.get("APPDATA") or user / "AppData/Roaming",
        user / "Library/Application Support",
        os.environ.get("XDG_CONFIG_HOME") or user / ".config",
    ]
    places = [user / ".dsh", *(Path(folder, _DESKTOP) for folder in app_data)]
    for below_user in (".dsh", f"AppData/Roaming/{_DESKTOP}"):
        places += map(Path, sorted(glob.glob(f"{_WINDOWS_DRIVES}/Users/*/{below_user}")))
    return [place for place in dict.fromkeys(places) if os.path.isdir(place / "sessions")]
