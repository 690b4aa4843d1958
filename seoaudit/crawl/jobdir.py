"""JOBDIR, the user's handle on a run."""

import json
from pathlib import Path

from filelock import FileLock, Timeout

from seoaudit.errors import UsageError
from seoaudit.export.atomic import replacing
from seoaudit.store.database import Database
from seoaudit.store.runs import Run


class JobDir:
    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        self.file = self.folder / "seoaudit.json"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.lock = FileLock(self.folder / "seoaudit.lock")
            self.lock.acquire(blocking=False)
        except Timeout:
            raise UsageError(f"JOBDIR {folder} is in use by another crawl") from None
        except OSError as error:
            raise UsageError(f"cannot use JOBDIR {folder}: {error.strerror}") from None

    def run(self, database: Database) -> Run | None:
        """The run that it names, if it has been used."""
        if not self.file.exists():
            return None
        try:
            handle = json.loads(self.file.read_bytes())
            run_id, token, place = handle["run"], handle["token"], handle["database"]
        except (ValueError, KeyError, TypeError):
            raise UsageError(
                f"{self.file} is damaged. The run is safe: find it with `seoaudit runs`, then `seoaudit resume RUN`"
            ) from None
        if not (run := Run.with_token(database, token)):
            raise UsageError(
                f"JOBDIR {self.folder} is for run {run_id} of {place}, which {database.name} does not have: "
                "set SEOAUDIT_DATABASE_URL, or use a new JOBDIR"
            )
        return run

    def name(self, run: Run) -> None:
        with replacing(self.file) as draft:
            draft.write_text(json.dumps({"run": run.id, "token": run.row.token, "database": run.database.name}))
