"""A progress bar on stderr. Where that is no terminal, it can print a few lines instead."""

from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


class Bar:
    def __init__(self, *, lines: int = 0, shown: bool = True) -> None:
        self._console = Console(
            stderr=True, quiet=not shown, markup=False, highlight=False, soft_wrap=True
        )
        self._lines, self._is_live = lines, shown and self._console.is_terminal
        self._progress = Progress(
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            refresh_per_second=4,
            transient=True,
        )
        self._task = self._progress.add_task("", total=1, visible=False)
        self._share = -1.0

    def __enter__(self) -> Self:
        if self._is_live:
            self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_live:
            self._progress.stop()

    def say(self, text: str) -> None:
        self._console.print(text)

    def show(self, share: float, text: str) -> None:
        if self._is_live:
            if share < self._share:  # a new stage, at its own pace
                self._progress.reset(self._task)
            self._progress.update(self._task, completed=share, description=text, visible=True)
        elif int(self._lines * share) != int(self._lines * self._share):
            self.say(f"{share:4.0%}  {text}")
        self._share = share
