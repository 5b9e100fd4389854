"""Finding phrases among words, in a trie of the lexicon."""

import cython

from crawlsift.analysis.compiled import native as c

GAP = "…"

_LONGEST_GAP = cython.declare(c.Int, 4)

Cues = tuple[str, ...]


@cython.final
@cython.cclass
class Phrases:
    """All phrases that begin with the words that lead here."""

    _cues: tuple[str, ...]
    """Of the phrase that ends here, if one does."""
    _next: dict[str, "Phrases"] | None

    def __init__(self) -> None:
        self._cues, self._next = (), None

    def add(self, words: list[str], cue: str) -> None:
        node: Phrases = self
        for word in words:
            if node._next is None:
                node._next = {}
            if word not in node._next:
                node._next[word] = Phrases()
            node = node._next[word]
        if cue not in node._cues:
            node._cues += (cue,)

    def find(self, words: tuple[str, ...]) -> list[tuple[int, int, Cues]]:
        """Return the start, stop and cues of each phrase that is not part of a longer one."""
        found = []
        covered_until = 0
        for start in range(len(words)):
            if self._next is None or words[start] not in self._next:
                continue
            stop, cues = self._longest_with(words, start)
            if cues and stop > covered_until:
                covered_until = stop
                found.append((start, stop, cues))
        return found

    @cython.cfunc
    def _longest_with(self, words: tuple[str, ...], index: c.Int) -> tuple[int, Cues]:
        """Return the stop and cues of the longest phrase that goes on with the word at an index."""
        if self._next is None or index >= len(words) or words[index] not in self._next:
            return 0, ()
        node: Phrases = self._next[words[index]]
        longest = node._longest_with(words, index + 1)
        if not longest[1] and node._cues:
            return index + 1, node._cues
        if not longest[1] and node._next is not None and GAP in node._next:
            gap: Phrases = node._next[GAP]
            for resumed in range(index + 1, index + _LONGEST_GAP + 2):
                longest = max(longest, gap._longest_with(words, resumed))
        return longest
