"""Rule-made steps about thresholds and order, which EntailmentBank hardly has."""

import random

from workbench.training.verifier.negatives import Example

_NAMES = ["ana", "ben", "chen", "dara", "eli", "farid", "greta", "hugo", "ines", "jo", "kofi", "lena", "mo", "nils"]
# A kind of thing, how its measure is stated, its unit, and something that a rule may say of it.
_MEASURES = [
    ("parcel", "weighs", "kg", "costs extra"),
    ("room", "is at", "degrees", "needs cooling"),
    ("order", "costs", "euros", "ships for free"),
    ("car", "is", "years old", "must be inspected"),
    ("trip", "lasts", "days", "needs approval"),
    ("file", "takes up", "megabytes", "is rejected"),
    ("team", "has", "points", "goes to the final"),
    ("fence", "is", "metres long", "requires a permit"),
]
_ABOVE, _BELOW = ["more than", "over", "at least", "above"], ["less than", "under", "at most", "below"]
_ORDERS = [("older", "younger"), ("taller", "shorter"), ("faster", "slower"), ("heavier", "lighter")]


def threshold(rng: random.Random) -> tuple[Example, bool]:
    thing, verb, unit, outcome = rng.choice(_MEASURES)
    value, limit = rng.sample(range(2, rng.choice([12, 40, 100, 900])), 2)
    upwards = rng.random() < 0.5
    bound = f"{verb} {rng.choice(_ABOVE if upwards else _BELOW)} {limit} {unit}"
    subject = f"{rng.choice(_NAMES)}'s {thing}"
    rule = rng.choice([f"any {thing} that {bound} {outcome}", f"if the {thing} {bound}, it {outcome}"])
    fact = f"{subject} {verb} {value} {unit}"
    step = (
        Example((fact, rule), f"{subject} {outcome}") if rng.random() < 0.8 else Example((fact,), f"{subject} {bound}")
    )
    return step, (value > limit) == upwards


def order(rng: random.Random) -> tuple[Example, bool]:
    more, less = rng.choice(_ORDERS)
    first, middle, last = rng.sample(_NAMES, 3)
    pairs = [(first, middle), (middle, last), (first, last)]
    sound = rng.random() < 0.5
    if not sound:
        at = rng.randrange(3)
        pairs[at] = pairs[at][::-1]
    *premises, conclusion = (
        f"{high} is {more} than {low}" if rng.random() < 0.8 else f"{low} is {less} than {high}" for high, low in pairs
    )
    return Example(tuple(premises), conclusion), sound
