"""The words that pictures are compared with. SigLIP 2 was trained on lower case."""


def _photos(*subjects: str) -> tuple[str, ...]:
    return tuple(f"this is a photo of {subject}." for subject in subjects)


# Stage 1
NOT_THE_PROPERTY = {
    "logo": _photos("a logo", "a company logo with text"),
    # Builders call a model of house a "floor plan", so those words alone also fit a photo of a new one.
    "plan": _photos("a 2d line drawing of a floor plan with room labels", "a blueprint", "a site plan diagram"),
    "map": _photos("a map", "a street map"),
    "document": _photos("a document with text", "an energy rating chart", "a sign saying no image available"),
    "pet": _photos("a pet", "a dog", "a cat"),
    "person": _photos("a person", "a portrait of a smiling estate agent", "a group of people"),
}
# Stage 2. The paper drops these. They are kept, since a pool or a view is part of what is sold.
GROUNDS = {
    "garden": _photos("a garden with only plants and lawn", "a backyard or patio", "a park or playground"),
    "pool": _photos("a swimming pool", "a backyard with a pool"),
    "view": (
        *_photos("a landscape", "a forest", "mountains", "the sea or a lake", "a waterfall", "a field"),
        *_photos("a distant view over a town", "an empty road"),
    ),
    "from above": _photos("rooftops seen from high in the air", "a plot of land seen from the air"),
}
# Stage 3
ROOMS = {
    "bathroom": _photos("a bathroom", "a bathroom with a shower or toilet"),
    "bedroom": _photos("a bedroom", "a bedroom with a bed"),
    "kitchen": _photos("a kitchen", "a kitchen with cabinets and a stove"),
    "living room": _photos("a living room", "a living room with a sofa"),
    "dining room": _photos("a dining room", "a dining room with a table and chairs"),
    "other interior": _photos("a hallway", "a staircase", "an empty room", "a laundry room or cellar", "a home office"),
    "exterior": (
        *_photos("the outside of a house", "an apartment building", "a house with a garden", "a balcony"),
        *_photos("the front of a newly built house", "a rendering of a house", "a house at dusk"),
    ),
}

# The high end, then the low end.
SCORES = {
    "condition": (
        _photos("a well-kept home in excellent condition", "a clean, immaculate home"),
        _photos("a run-down home in poor condition", "a dirty, damaged home"),
    ),
    "renovation": (
        _photos("a newly renovated modern home", "a home with brand new finishes"),
        _photos("a dated old-fashioned home", "a home with old, outdated finishes"),
    ),
    "luxury": (
        _photos("an expensive luxury home", "a high-end designer home"),
        _photos("a cheap modest home", "a basic low-budget home"),
    ),
    "light": (
        _photos("a bright home full of daylight", "a sunny, airy home"),
        _photos("a dark home with little daylight", "a dim, gloomy home"),
    ),
}

# The Green View Index counts a patch as green when it is nearer to the first, on average, than to the second.
VEGETATION = _photos("trees", "a tree", "bare tree branches", "a hedge", "bushes", "green foliage", "grass")
NOT_VEGETATION = (
    *_photos("the sky", "clouds", "a building", "a brick wall", "a roof", "windows", "a road", "a pavement"),
    *_photos("a car", "a person", "a fence", "a street lamp", "a traffic sign", "water", "bare ground"),
)
