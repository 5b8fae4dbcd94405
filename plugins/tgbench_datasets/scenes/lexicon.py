"""The words of each topic, commonest first."""

from typing import NamedTuple


class Topic(NamedTuple):
    actors: str
    traits: str
    """Adjectives for actors."""
    acts: str
    """Verbs with an object."""
    rests: str
    """Verbs with none."""
    things: str
    looks: str
    """Adjectives for things and places."""
    places: str
    """Each with its preposition."""


TOPICS = {
    "KITCHEN": Topic(
        actors="cook baker woman waiter boy grandmother",
        traits="busy young hungry careful elderly",
        acts="slice wash serve peel weigh",
        rests="work stand chat",
        things="onion carrot apple tomato pepper lemon mushroom pear",
        looks="fresh small clean large warm",
        places="in:kitchen at:counter at:table in:bakery near:oven",
    ),
    "STREET": Topic(
        actors="man courier officer tourist student vendor",
        traits="tall young tired impatient elderly",
        acts="push park repair unload inspect",
        rests="wait walk stand",
        things="bicycle cart scooter van taxi trailer truck motorcycle",
        looks="old red dusty narrow yellow",
        places="on:street at:corner in:alley near:station on:bridge",
    ),
    "FARM": Topic(
        actors="goat horse cow donkey lamb ox",
        traits="brown shaggy young spotted enormous",
        acts="chew sniff nudge trample lick",
        rests="graze rest wander",
        things="turnip bale bucket thistle cabbage sack fence pumpkin",
        looks="green muddy large dry old",
        places="in:field in:barn on:hill near:pond in:orchard",
    ),
    "BEACH": Topic(
        actors="child surfer girl lifeguard swimmer sailor",
        traits="happy barefoot young sunburnt excited",
        acts="carry drag hold paint collect",
        rests="play wade relax",
        things="kite surfboard shell umbrella towel net oar bucket",
        looks="wet blue sandy striped orange",
        places="on:beach on:pier near:lighthouse in:harbour on:dune",
    ),
    "HOME": Topic(
        actors="cat dog kitten puppy rabbit parrot",
        traits="sleepy fluffy black curious little",
        acts="watch chase scratch guard sniff",
        rests="doze rest hide",
        things="ball slipper cushion sock toy blanket basket box",
        looks="soft white small untidy woollen",
        places="on:sofa in:bedroom near:window on:carpet in:attic",
    ),
    "STUDIO": Topic(
        actors="musician student teacher singer engineer woman",
        traits="young nervous famous serious elegant",
        acts="tune carry polish test hold",
        rests="rehearse listen perform",
        things="guitar violin drum trumpet cello microphone accordion banjo",
        looks="wooden old shiny dark expensive",
        places="on:stage in:studio in:theatre in:classroom near:piano",
    ),
}

IRREGULAR_PLURALS = {
    "man": "men",
    "woman": "women",
    "child": "children",
    "ox": "oxen",
    "tomato": "tomatoes",
}
