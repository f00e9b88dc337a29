"""Works out which messages a compaction or a rewind hides from the model.

The host calls the history that the model sees its surface. A replacement names the first and the last message that it
covers there. Either can be an earlier replacement, which has a late seq but stands in the place of what it covered.
"""

from msgspec import Struct

Span = tuple[int, int]  # a first and a last seq


class Surface(Struct):
    places: dict[int, Span] = {}  # for each replacement that is still shown, the original messages it stands for

    def shorten(self, seq: int, span: Span) -> None:
        """A pruned tool result takes its original's place, but hides no block."""
        self.places[seq] = self._place_of(span)

    def replace(self, seq: int, span: Span) -> list[Span]:
        """Returns the seqs that are now hidden."""
        first, last = self._place_of(span)
        covered = [other for other, (start, end) in self.places.items() if first <= start and end <= last]
        for other in covered:
            del self.places[other]
        hidden, start = [(other, other) for other in covered], first
        for elsewhere in sorted(other for other in self.places if first <= other <= last):
            hidden.append((start, elsewhere - 1))
            start = elsewhere + 1
        self.places[seq] = first, last
        return [*hidden, (start, min(last, seq - 1))]

    def _place_of(self, span: Span) -> Span:
        first, last = span
        return self.places.get(first, span)[0], self.places.get(last, span)[1]
