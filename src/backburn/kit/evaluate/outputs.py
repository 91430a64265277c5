"""Where `--out` puts things."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from backburn.kit.core.files import require_writable, write_text
from backburn.kit.evaluate.results import REPORT_FILE


@dataclass(frozen=True)
class Outputs:
    data: Path | None
    page: Path | None
    folder: Path

    @classmethod
    def at(cls, out: str | os.PathLike[str], data_name: str) -> "Outputs":
        """A .json file, an .html file, or a folder for both. A bad place is refused at once."""
        path = Path(out).expanduser()
        match path.suffix.lower():
            case ".json":
                outputs = cls(path, None, path.with_suffix(""))
            case ".html" | ".htm":
                outputs = cls(None, path, path.with_suffix(""))
            case _:
                outputs = cls(path / data_name, path / REPORT_FILE, path)
        require_writable(*filter(None, (outputs.data, outputs.page)))
        return outputs

    def write(self, data: Mapping[str, Any], page: Callable[[], str]) -> dict[str, str]:
        written = {}
        if self.data:
            lines = [f"{json.dumps(k)}: {json.dumps(v, allow_nan=False)}" for k, v in data.items()]
            write_text(self.data, "{\n" + ",\n".join(lines) + "\n}\n")
            written["data"] = str(self.data)
        if self.page:
            write_text(self.page, page())
            written["report"] = str(self.page)
        return written
