"""Whether a web address is fit to be published."""

import re

# No list of the names of tokens could be complete, so it is the harmless ones that are listed.
_HARMLESS = re.compile(r"(download|raw|dl|inline|export|format|ref|ref_type|version)=[\w.-]{0,20}")


def may_hold_credentials(url: str) -> bool:
    """They stand before the host, or among the parameters that follow the path."""
    location, *parameters = re.split(r"[?#;&]", url.partition("//")[2])
    host = location.partition("/")[0]
    return "@" in host or not all(map(_HARMLESS.fullmatch, filter(None, parameters)))
