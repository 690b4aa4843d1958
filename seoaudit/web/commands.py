"""Heavy work goes to seoaudit's own commands, so that the server stays quick and never runs a crawl itself."""

import asyncio
import shutil
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from tempfile import mkdtemp

from fastapi import HTTPException
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from seoaudit.errors import UsageError
from seoaudit.jobs.launch import SEOAUDIT, environment
from seoaudit.store.runs import Run

_LONGEST = 3600  # seconds
_places = asyncio.Semaphore(5)
_own_places = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(2))  # so that nobody takes them all


async def command(
    run: Run, name: str, *words: str, secrets: Mapping[str, str] | None = None, into: Path | None = None
) -> bytes:
    """Its output, unless that goes `into` a file. A gate or a verification that failed is an answer too."""
    async with _own_places[run.row.owner], _places:
        with into.open("wb") if into else nullcontext(asyncio.subprocess.PIPE) as stdout:
            variables = environment(run.database) | dict(secrets or {})
            process = await asyncio.create_subprocess_exec(
                *SEOAUDIT, name, *words, env=variables, stdout=stdout, stderr=asyncio.subprocess.PIPE
            )
        try:
            output, errors = await asyncio.wait_for(process.communicate(), _LONGEST)
        except TimeoutError:
            process.terminate()
            raise HTTPException(504, "this took over an hour, and was stopped") from None
    last = errors.decode(errors="replace").strip().rpartition("\n")[2]
    if last.startswith("error: "):
        raise UsageError(last.removeprefix("error: "))
    if process.returncode not in (0, 1, 3) or (process.returncode == 1 and not output):
        raise RuntimeError(f"seoaudit {name} ended with {process.returncode}: {errors[-4000:]!r}")
    return output or b""


async def download(name: str, write: Callable[[Path], Awaitable[object]]) -> FileResponse:
    """What `write` puts into a folder: as it is, or zipped if there are several files."""
    home = Path(mkdtemp(prefix="seoaudit-"))
    try:
        (folder := home / "files").mkdir()
        await write(folder)
        (folder / "summary.json").unlink(missing_ok=True)
        if not (files := list(folder.iterdir())):
            raise UsageError("the run has nothing for this export")
        if files[1:]:
            files = [Path(await asyncio.to_thread(shutil.make_archive, str(home / "files"), "zip", folder))]
    except BaseException:
        shutil.rmtree(home)
        raise
    return FileResponse(files[0], filename=f"{name}-{files[0].name}", background=BackgroundTask(shutil.rmtree, home))
