"""The signs that a page gets its content from scripts."""

from seoaudit.extract.tree import Tree

FEW_WORDS = 50
_MOUNT_POINTS = "#root,#app,#__next,#__nuxt,#___gatsby,#svelte,#q-app,app-root,[ng-app],[ng-view],[data-reactroot]"


def needs_browser(tree: Tree) -> str | None:
    document = tree.document
    if document.word_count >= FEW_WORDS or len(tree.all("script")) == len(document.json_ld):
        return None
    if any(not node.text(strip=True) for node in tree.body.css(_MOUNT_POINTS)):
        return "empty mount point"
    return None if document.word_count else "scripts and no text"
