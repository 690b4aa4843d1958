import pytest

from seoaudit.testing import make_page

SCRIPT = '<script src="/app.js"></script>'
TEXT = "<p>" + "Leaves are picked in spring. " * 20 + "</p>"
MENU = "".join(f'<a href="/{number}">Tea</a> ' for number in range(6))
EMPTY = "empty mount point"


def signs(html):
    raw = make_page(html).raw
    return raw.script_sign, raw.needs_browser


@pytest.mark.parametrize(
    ("html", "sign"),
    [
        ('<div id="root"></div>', EMPTY),
        ('<div id="app">Loading...</div>', EMPTY),
        ('<noscript>Please switch on JavaScript to use this shop.</noscript><div id="root"></div>', EMPTY),
        (f'<nav>{MENU}</nav><div id="__next"></div>', EMPTY),
        ('<div id="__nuxt"><div class="spinner"></div></div>', EMPTY),
        ('<div id="___gatsby"></div>', EMPTY),
        ("<app-root></app-root>", EMPTY),
        ("<router-view></router-view>", EMPTY),
        ("<shop-front></shop-front>", "scripts and no text"),
    ],
)
def test_a_shell_needs_a_browser(html, sign):
    assert signs(html + SCRIPT) == (sign, sign)


@pytest.mark.parametrize(
    ("html", "sign"),
    [
        (f'<div id="__next">{TEXT}</div>', "Next.js"),
        (f'{TEXT}<script id="__NEXT_DATA__" type="application/json">{{}}</script>', "Next.js"),
        (f'<script src="/_next/static/main.js"></script>{TEXT}{MENU}', "Next.js"),
        (f"{TEXT}<script>self.__next_f.push([1])</script>", "Next.js"),
        (f'<div id="__nuxt">{TEXT}</div>', "Nuxt"),
        (f"{TEXT}<script>window.__NUXT__={{}}</script>", "Nuxt"),
        (f'<script type="module" src="/_nuxt/entry.js"></script>{TEXT}', "Nuxt"),
        (f'<div id="___gatsby">{TEXT}</div>', "Gatsby"),
        (f'<app-root ng-version="18.0.0">{TEXT}</app-root>', "Angular"),
        (f'<html ng-app="shop">{TEXT}', "AngularJS"),
        (f"{TEXT}<script>{{ __sveltekit_1a = {{}} }}</script>", "SvelteKit"),
        (f'{TEXT}<script src="/_app/immutable/start.js"></script>', "SvelteKit"),
        (f"{TEXT}<script>window.__remixContext = {{}}</script>", "Remix"),
        (f"<div data-reactroot>{TEXT}</div>", "React"),
        (f'<div data-server-rendered="true">{TEXT}</div>', "Vue"),
        (f'{TEXT}<div id="app"></div>', EMPTY),
        (f'{TEXT}<a href="#/cart">Cart</a>', "client-side routing"),
        (f'{TEXT}<a href="#!/cart">Cart</a>', "client-side routing"),
        (f'{TEXT}<router-link to="/cart">Cart</router-link>', "client-side routing"),
        ("<h1>Prices</h1>", "little text beside scripts"),
    ],
)
def test_a_page_with_text_is_worth_rendering_and_can_do_without(html, sign):
    assert signs(html + SCRIPT) == (sign, None)


@pytest.mark.parametrize(
    "html",
    [
        "",
        '<div id="root"></div>',
        '<div id="root"></div><script type="application/ld+json">{}</script>',
        '<div id="root"></div><script type="text/template"><p></script>',
        TEXT + SCRIPT,
        MENU + SCRIPT,
        f'<div id="app">{TEXT}</div>{SCRIPT}',
        f'<div id="root">{MENU}</div>{SCRIPT}',
        "<p>" + "春天采摘茶叶然后晾干" * 20 + SCRIPT,
        f"<h1>Next.js, Nuxt, Gatsby, Angular or SvelteKit?</h1>{TEXT}{SCRIPT}",
        f'{TEXT}<pre>&lt;div id="__next"&gt; window.__NUXT__ /_next/ ng-version __sveltekit</pre>{SCRIPT}',
        f'{TEXT}<a href="/guide/_next/">On the build folder</a><img src="/_nuxt/logo.png">{SCRIPT}',
        f'{TEXT}<!-- <div id="___gatsby"></div> -->{SCRIPT}',
        f'{TEXT}<a href="#top">Top</a><a href="#!">Menu</a><a href="https://other.example/#/app">App</a>{SCRIPT}',
        f'{TEXT}<section><h2 id="root">Root</h2><h2 id="svelte">Svelte</h2></section>{SCRIPT}',
        f'<h1 id="app">App</h1>{MENU}{SCRIPT}',
        f'{TEXT}<span id="root"></span><a id="app"></a>{SCRIPT}',
    ],
)
def test_an_ordinary_page_shows_no_sign(html):
    assert signs(html) == (None, None)
