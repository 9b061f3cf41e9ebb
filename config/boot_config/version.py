"""The installed version is looked up here, only when it is needed, since that takes a while."""

from functools import cache

DISTRIBUTION = "boot-auc"


@cache
def boot_version() -> str:
    from importlib.metadata import version

    return version(DISTRIBUTION)
