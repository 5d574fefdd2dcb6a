"""Sends an import that would load the user's tree, as under an editable install, to the copy."""

import importlib.util
import os
import sys

ROOT = os.path.join(os.environ.get("MIRROR_AUDIT_ROOT", ""), "")
COPY = os.path.join(os.environ.get("MIRROR_AUDIT_COPY", ""), "")


def twin(path):
    real = os.path.realpath(path)
    if real.startswith(ROOT) and not real.startswith(COPY) and "site-packages" not in real:
        return COPY + real[len(ROOT) :]
    return path


class ToCopy:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        # A module inside a package is found through that package, which is already the copy's.
        if path is not None and all(twin(it) == it for it in path):
            return None
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :]
        specs = (it.find_spec(name, path, target) for it in later if hasattr(it, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and twin(spec.origin) != spec.origin:
            return importlib.util.spec_from_file_location(name, twin(spec.origin))
        return spec


if ROOT:
    sys.path[:] = [
        twin(it) if it and not twin(it).startswith(sys.prefix) else it for it in sys.path
    ]
    sys.meta_path.insert(0, ToCopy)
