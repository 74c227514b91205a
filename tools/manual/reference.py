"""The generated pages of the reference."""

from pathlib import Path

from tools.manual import DOCS
from tools.manual.commands import command_blocks
from tools.manual.flags import flag_blocks
from tools.manual.python_api import python_blocks

NOTICE = "<!-- Generated from the code. Do not edit: run `make docs`. -->"


def reference_pages() -> dict[Path, str]:
    blocks = {"commands.md": command_blocks(), "python.md": python_blocks(), "flags.md": flag_blocks()}
    return {DOCS / "reference" / name: "\n\n".join([NOTICE, *page]) + "\n" for name, page in blocks.items()}
