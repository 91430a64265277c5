"""A progress bar on stderr, or a line for each tenth where that is no terminal."""

from contextlib import ExitStack

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


class Bar:
    def __init__(self, shown: bool, stack: ExitStack) -> None:
        self._console = Console(
            stderr=True, quiet=not shown, markup=False, highlight=False, soft_wrap=True
        )
        self._live = shown and self._console.is_terminal
        self._progress = Progress(
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            refresh_per_second=2,
        )
        self._task = self._progress.add_task("", total=1, visible=False)
        self._share = -1.0
        if self._live:
            stack.enter_context(self._progress)

    def say(self, text: str) -> None:
        self._console.print(text)

    def show(self, share: float, text: str) -> None:
        if self._live:
            if share < self._share:  # a new stage, at its own pace
                self._progress.reset(self._task)
            self._progress.update(self._task, completed=share, description=text, visible=True)
        elif int(10 * share) != int(10 * self._share):
            self.say(f"{share:4.0%}  {text}")
        self._share = share
