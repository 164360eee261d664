"""Whether a family's library can be loaded, and what to do if not."""

import sys
from importlib import import_module

from permimp.messages import Message
from permimp.messages.answers import shell_word
from permimp.models.family import ModelFamily


def library_problem(family: ModelFamily) -> Message | None:
    if family.library is None:
        return None
    try:
        import_module(family.library)
    # XGBoost's own error is a ValueError.
    except (ImportError, OSError, ValueError) as error:
        is_mac = sys.platform == "darwin"
        # The CPU build of XGBoost is a fraction of the size, and a Mac's has no other.
        package = "xgboost-cpu" if family.library == "xgboost" and not is_mac else family.library
        pip = f"{shell_word(sys.executable)} -m pip install"
        facts = {"model": family.name, "pip": pip, "package": package}
        if isinstance(error, ModuleNotFoundError) and error.name == family.library:
            return Message("tuning.library.missing", facts)
        if is_mac and "libomp" in str(error):
            return Message("tuning.library.libomp", facts)
        return Message("tuning.library.broken", facts | {"detail": " ".join(str(error).split())})
    return None


def library_versions(families: list[ModelFamily]) -> dict[str, str]:
    return {it.library: import_module(it.library).__version__ for it in families if it.library}
