import random

_WORDS = ["".join(random.Random(n).choices("aeioubdfgklmnprst", k=3 + n % 6)) for n in range(3000)]


def prose(seed, count=250, *, changed=0):
    """Made-up words, the same for one seed, with every `changed`-th word replaced."""
    words = random.Random(seed).choices(_WORDS, k=count)
    if changed:
        words[::changed] = [f"{word}x" for word in words[::changed]]
    return " ".join(words)
