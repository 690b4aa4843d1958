"""The signs that a page gets its content from scripts."""

import re

from seoaudit.extract.tree import Tree
from seoaudit.model import Kind
from seoaudit.text import count_words, squeeze

FEW_WORDS = 50
_FEW_LINKS = 5
_MOUNT_IDS = {"root", "app", "__next", "__nuxt", "___gatsby", "svelte", "q-app", "react-root"}
_MOUNT_TAGS = ("app-root", "router-outlet", "router-view", "ng-view", "ui-view")
# A heading or a link's destination may have the same id.
_CONTAINER = re.compile(r"body|div|main|section|.+-.*")
_FRAMEWORK_IDS = {
    "__next": "Next.js",
    "__NEXT_DATA__": "Next.js",
    "__nuxt": "Nuxt",
    "__NUXT_DATA__": "Nuxt",
    "___gatsby": "Gatsby",
    "q-app": "Quasar",
}
_FRAMEWORK_FILES = {"/_next/": "Next.js", "/_nuxt/": "Nuxt", "/_app/immutable/": "SvelteKit"}
_FRAMEWORK_SCRIPTS = {
    "__sveltekit": "SvelteKit",
    "self.__next_f": "Next.js",
    "window.__NUXT__": "Nuxt",
    "__remixContext": "Remix",
    "__reactRouterContext": "React Router",
    "_$HY": "Solid",
}
_FRAMEWORK_ATTRIBUTES = {
    "ng-version": "Angular",
    "ng-app": "AngularJS",
    "data-reactroot": "React",
    "data-server-rendered": "Vue",
    "q:container": "Qwik",
}
_ROUTE = re.compile(r"#!?/\w")
_INERT = re.compile("json|template|html|speculationrules|importmap|plain")


def read_signs(tree: Tree, scripts: list[str]) -> None:
    """`scripts` are the texts of those that run; one that is loaded from a file has none."""
    document = tree.document
    if not scripts:
        return
    named = (node for name in _MOUNT_IDS.intersection(document.ids) for node in tree.body.css(f"#{name}"))
    mounts = [node for node in named if _CONTAINER.fullmatch(node.tag or "")]
    mounts += [
        node for tag in _MOUNT_TAGS for node in tree.all(tag)[:1] if tag == "app-root" or not document.word_count
    ]
    empty_mount = any(len(node.text(strip=True)) < 30 and not node.css_first("a,img") for node in mounts)
    anchors = [link for link in tree.anchors.values() if link.url]
    few_words = document.word_count < FEW_WORDS
    if few_words and (empty_mount or not (document.word_count or anchors)):
        document.needs_browser = "empty mount point" if empty_mount else "scripts and no text"
    elif few_words and any(count_words(squeeze(node.text())) > 4 * FEW_WORDS for node in tree.all("noscript")):
        document.needs_browser = "content only in noscript"
    document.script_sign = (
        document.needs_browser
        or _framework(tree, scripts)
        or ("empty mount point" if empty_mount else None)
        or ("little text beside scripts" if few_words and len(anchors) < _FEW_LINKS else None)
        or ("client-side routing" if _routes(tree) else None)
    )


def running_scripts(tree: Tree) -> list[str]:
    return [node.text() for node in tree.all("script") if not _INERT.search(node.attrs.sget("type"))]


def _framework(tree: Tree, scripts: list[str]) -> str | None:
    """Looked for in markup alone, since a page may well be about a framework."""
    document = tree.document
    files = " ".join(link.href for link in document.links[: -len(tree.anchors) or None] if link.kind is Kind.SCRIPT)
    tops = [tree.root, tree.body, *(node for node in tree.body.iter() if node.is_element_node)][:20]
    attributes = {name for node in tops for name in node.attributes}
    for signs, haystack in (
        (_FRAMEWORK_IDS, set(document.ids)),
        (_FRAMEWORK_FILES, files),
        (_FRAMEWORK_SCRIPTS, "".join(text[:2000] for text in scripts)),
        (_FRAMEWORK_ATTRIBUTES, attributes),
    ):
        if name := next((name for sign, name in signs.items() if sign in haystack), None):
            return name
    return None


def _routes(tree: Tree) -> bool:
    if any(tree.all(tag) for tag in (*_MOUNT_TAGS, "router-link")):
        return True
    return ("#/" in tree.source or "#!" in tree.source) and any(_ROUTE.match(x.href) for x in tree.anchors.values())
