"""The order of the channels within a sample, and how much worse it is with one pair turned round."""

from collections import deque
from collections.abc import Iterable, Mapping

from netid.network.ties.equations import Account, Equations

_GAIN = 1e-2  # nats that a move must bring: far more than rounding, so that units cannot decide one
_ROUNDS = 3  # of turning every tie round; the second seldom finds a better order
_MOST_ANCESTORS = 16  # that are turned round together with a tie
_BESIDE = 1e-7  # the distance at which a channel is put next to another

Pair = tuple[int, int]
Place = tuple[float, int]
"""A position, and a channel's number so that no two are equal."""


class Order:
    """A place for each channel. Only the order of partners matters."""

    def __init__(self, equations: Mapping[int, Equations]) -> None:
        self.equations = equations
        self.place = {channel: (float(channel), channel) for channel in equations}
        self._bits = {
            channel: {partner: 1 << k for k, partner in enumerate(each.partners)}
            for channel, each in equations.items()
        }
        self._earlier = dict.fromkeys(equations, 0)  # the masks of the partners that come before each channel
        self._move(self.place)
        self._climb(equations, None, {})

    def _move(self, places: Mapping[int, Place]) -> None:
        place, earlier, bits = self.place, self._earlier, self._bits
        place.update(places)
        for channel, own in places.items():
            for partner, bit in bits[channel].items():
                if (place[partner] < own) != bool(earlier[channel] & bit):
                    earlier[channel] ^= bit
                if (own < place[partner]) != bool(earlier[partner] & bits[partner][channel]):
                    earlier[partner] ^= bits[partner][channel]

    def account(self, channel: int) -> Account:
        return self.equations[channel].best(self._earlier[channel])

    def causes(self, channel: int) -> list[int]:
        """The partners whose present value is in a channel's equation."""
        values = self.account(channel).values
        return [partner for partner, bit in self._bits[channel].items() if values & bit]

    def tied(self, channel: int) -> list[int]:
        """The partners whose present value or shock is."""
        _, values, shocks = self.account(channel)
        return [partner for partner, bit in self._bits[channel].items() if (values | shocks) & bit]

    def settle(self) -> dict[Pair, float]:
        """Turn ties round while that helps, and give the nats that each turn loses."""
        margins, channels = {}, list(self.equations)
        for keep in [True] * _ROUNDS + [False]:
            margins = {
                (source, target): self._turn(source, target, keep)
                for target in channels
                for source in self.tied(target)
                if self.place[source] < self.place[target]
            }
            if min(margins.values(), default=0) > -_GAIN:
                break
            self.place = {
                each: (float(k), each)
                for k, each in enumerate(sorted(self.place, key=self.place.__getitem__))
            }
            self._climb(channels, None, {})
        return margins

    def _turn(self, source: int, target: int, keep: bool) -> float:
        """The least loss with the target before the source. With ``keep``, an order that gains is kept."""
        place, least = self.place, float("inf")
        line = self._ancestors(target)
        kicks = [
            {target: (place[source][0] - _BESIDE, target)},
            {source: (place[target][0] + _BESIDE, source)},
        ]
        if 2 < len(line) <= _MOST_ANCESTORS:  # a chain can only be turned round as a whole
            front = min(place[each][0] for each in self._around(line)) - len(line)
            kicks.append({each: (front + k, each) for k, each in enumerate(line)})
        for kick in kicks:
            before = {each: place[each] for each in kick}
            self._move(kick)
            self._climb(self._around(kick), (target, source), before)
            touched, after = self._around(before), {each: place[each] for each in before}
            score = sum(self.account(each).score for each in touched)
            self._move(before)
            least = min(least, sum(self.account(each).score for each in touched) - score)
            if keep and least < -_GAIN:
                self._move(after)
                break
        return least

    def _around(self, channels: Iterable[int]) -> list[int]:
        return list(dict.fromkeys(each for channel in channels for each in (channel, *self._bits[channel])))

    def _ancestors(self, channel: int) -> list[int]:
        found = [channel]
        for each in found:
            if len(found) <= _MOST_ANCESTORS:
                found += [other for other in self.tied(each) if other not in found]
        return found

    def _climb(self, channels: Iterable[int], held: Pair | None, before: dict[int, Place]) -> None:
        """Move one channel at a time while that helps, keeping the ``held`` pair in its order.

        ``before`` receives the former place of each channel that moves.
        """
        queue = deque(channels)
        waiting = set(queue)
        while queue:
            waiting.remove(channel := queue.popleft())
            if (place := self._better_place(channel, held)) is not None:
                before.setdefault(channel, self.place[channel])
                self._move({channel: place})
                woken = [partner for partner in self._bits[channel] if partner not in waiting]
                queue += woken
                waiting.update(woken)

    def _better_place(self, channel: int, held: Pair | None) -> Place | None:
        place, bits, own = self.place, self._bits[channel], self.equations[channel]
        partners = sorted(bits, key=place.__getitem__)
        scores, earlier, change = [own.best(0).score], 0, 0.0
        for partner in partners:
            others, bit, best = (
                self._earlier[partner],
                self._bits[partner][channel],
                self.equations[partner].best,
            )
            change += best(others & ~bit).score - best(others | bit).score
            earlier |= bits[partner]
            scores.append(own.best(earlier).score + change)
        bounds = [place[each] for each in partners]
        bounds = [(bounds[0][0] - 2, channel), *bounds, (bounds[-1][0] + 2, channel)]
        found, most = None, scores[self._earlier[channel].bit_count()] + _GAIN
        for score, low, high in zip(scores, bounds, bounds[1:], strict=False):
            new = ((low[0] + high[0]) / 2, channel)
            if (
                held
                and channel in held
                and (new > place[held[1]] if channel == held[0] else new < place[held[0]])
            ):
                continue
            if score > most and low < new < high:
                found, most = new, score + _GAIN
        return found
