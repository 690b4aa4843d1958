"""Which URL of a later run stands for which of an earlier one."""

from collections.abc import Iterable, Mapping

from seoaudit import urls
from seoaudit.store.compared import Place, expected_urls, rows_at
from seoaudit.store.runs import Run
from seoaudit.store.schema import AnyRow


class Pairing:
    """`hosts` maps old origins onto new ones; by default, one run's home onto the other's."""

    def __init__(self, old: Run, new: Run, hosts: Mapping[str, str] | None = None) -> None:
        self.old, self.new = old, new
        homes = {urls.origin(old.site.home): urls.origin(new.site.home)} if old.site.home and new.site.home else {}
        self._hosts = dict(hosts or homes)
        self._back = {after: before for before, after in self._hosts.items()}
        # Two checks of a map both come after the move.
        self.migrated = bool(new.options.redirect_map and not old.options.redirect_map)

    def forward(self, url: str) -> str:
        return _rehosted(url, self._hosts)

    def back(self, url: str) -> str:
        return _rehosted(url, self._back)

    def is_mapped(self, url: str) -> bool:
        return bool(expected_urls(self.new, [url]))

    def moved(self, texts: Iterable[str]) -> dict[str, str]:
        """Each text as the new run would spell it, through the redirect map or else the host map."""
        moved = {text: self.forward(text) for text in texts}
        expected = expected_urls(self.new, {*moved, *moved.values()}) if self.migrated else {}
        return {text: expected.get(text) or expected.get(rehosted) or rehosted for text, rehosted in moved.items()}

    def partners(self, rows: Iterable[AnyRow]) -> dict[int, AnyRow]:
        """By the id of an old row, the new run's."""
        rows = list(rows)
        moved = self.moved(row.url for row in rows)
        places: dict[int, Place] = {row.id: (moved[row.url], row.role) for row in rows}
        found = rows_at(self.new, places.values())
        return {old: found[place] for old, place in places.items() if place in found}


def _rehosted(text: str, hosts: Mapping[str, str]) -> str:
    return next((new + text[len(old) :] for old, new in hosts.items() if f"{text}/".startswith(f"{old}/")), text)
