"""What Google requires of an item before it shows a rich result."""

from collections.abc import Iterator

from seoaudit.extract.schema import Item, types_of
from seoaudit.rules.structured_data.graph import Graph

# Spaces part the requirements, and | the ways to meet one.
_REQUIRED = {
    "AggregateOffer": "lowPrice|price priceCurrency",
    "AggregateRating": "ratingValue ratingCount|reviewCount",
    "Answer": "text",
    "BreadcrumbList": "itemListElement",
    "Clip": "name startOffset url",
    "Course": "name description",
    "Dataset": "name description",
    "DiscussionForumPosting": "author.name datePublished text|articleBody|image|video|url",
    "EmployerAggregateRating": "itemReviewed ratingValue ratingCount|reviewCount",
    "Event": "name startDate location",
    "JobPosting": "title description datePosted hiringOrganization jobLocation|applicantLocationRequirements",
    "LocalBusiness": "name address",
    "MerchantReturnPolicy": "applicableCountry|merchantReturnLink returnPolicyCategory|merchantReturnLink",
    "Movie": "name image",
    "Offer": "price|priceSpecification.price",
    "Product": "name offers|review|aggregateRating",
    "ProductGroup": "name",
    "ProfilePage": "mainEntity.name|mainEntity.alternateName",
    "QAPage": "mainEntity",
    "Question": "name answerCount",
    "Recipe": "name image",
    "Review": "author reviewRating.ratingValue",
    "SoftwareApplication": "name offers aggregateRating|review",
    "VacationRental": "name identifier image latitude|geo.latitude longitude|geo.longitude "
    "containsPlace.occupancy.value",
    "VideoObject": "name thumbnailUrl|thumbnail uploadDate",
}
_SUBTYPES = {
    "Event": "BusinessEvent ComedyEvent DanceEvent EducationEvent ExhibitionEvent Festival FoodEvent MusicEvent "
    "ScreeningEvent SocialEvent SportsEvent TheaterEvent",
    "LocalBusiness": "Attorney AutoDealer AutoRepair Bakery BarOrPub BeautySalon CafeOrCoffeeShop ClothingStore "
    "Dentist Electrician FoodEstablishment GeneralContractor HairSalon HealthClub HomeAndConstructionBusiness Hotel "
    "HVACBusiness LegalService LodgingBusiness MedicalBusiness Pharmacy Plumber ProfessionalService RealEstateAgent "
    "Restaurant RoofingContractor Store TravelAgency",
    "SoftwareApplication": "MobileApplication WebApplication",
}
_PARENT = {kind: parent for parent, kinds in _SUBTYPES.items() for kind in kinds.split()}
_ONLY_AS_PARTS = ("AggregateOffer", "Answer", "Clip", "Offer", "Question")
_RATINGS = {"aggregateRating": "AggregateRating", "review": "Review"}
# The properties whose items belong to the same rich result, and what each is taken for.
_PARTS = {
    **dict.fromkeys(("Course", "Event", "LocalBusiness", "Movie", "ProductGroup", "Recipe"), _RATINGS),
    **dict.fromkeys(("Product", "SoftwareApplication"), _RATINGS | {"offers": "Offer"}),
    "QAPage": {"mainEntity": "Question"},
    "Question": {"acceptedAnswer": "Answer", "suggestedAnswer": "Answer"},
    "VideoObject": {"hasPart": "Clip"},
}
_CAROUSELS = {"Course", "Movie", "Recipe", "Restaurant"}


def features(item: Item) -> set[str]:
    """The rich results that an item is a candidate for."""
    kinds = {_PARENT.get(kind, kind) for kind in types_of(item)}
    return {kind for kind in kinds if kind in _REQUIRED and kind not in _ONLY_AS_PARTS}


def missing(graph: Graph, item: Item) -> Iterator[tuple[str, str]]:
    """The rich result and the property, for each that a subject of the page lacks."""
    for kind in features(item):
        yield from ((kind, path) for path in _lacks(graph, item, kind))
        if kind in _RATINGS.values():
            yield from ((kind, path) for path in _unmet(graph, item, "itemReviewed.name"))
    kinds = types_of(item)
    if "ImageObject" in kinds and graph.values(item, "acquireLicensePage") + graph.values(item, "license"):
        yield from (("ImageObject", path) for path in _unmet(graph, item, "contentUrl|url"))
    if "ItemList" in kinds:
        for entry in graph.children(item, "itemListElement"):
            if any(_CAROUSELS.intersection(types_of(x)) for x in graph.children(entry, "item")):
                yield from (("ItemList", path) for path in _unmet(graph, entry, "position", "itemListElement."))


def _unmet(graph: Graph, item: Item, requirements: str, prefix: str = "") -> Iterator[str]:
    for ways in (requirement.split("|") for requirement in requirements.split()):
        if not any(graph.has(item, way) for way in ways):
            yield " or ".join(prefix + way for way in ways)


def _lacks(graph: Graph, item: Item, kind: str, prefix: str = "") -> Iterator[str]:
    if kind == "Offer" and "AggregateOffer" in types_of(item):
        kind = "AggregateOffer"
    if kind == "Product" and graph.values(item, "isVariantOf"):  # it inherits from its group
        return
    yield from _unmet(graph, item, _REQUIRED[kind], prefix)
    for key, part in _PARTS.get(kind, {}).items():
        for child in graph.children(item, key):
            if part != "Clip" or part in types_of(child):
                yield from _lacks(graph, child, part, f"{prefix}{key}.")
    if kind == "BreadcrumbList":
        yield from _crumbs(graph, graph.children(item, "itemListElement"))
    elif kind == "Event":
        for place in graph.children(item, "location"):
            if "Place" in types_of(place) and "Online" not in str(item.get("eventAttendanceMode")):
                yield from _unmet(graph, place, "address", "location.")
    elif kind == "Question" and any(str(count) != "0" for count in graph.values(item, "answerCount")):
        yield from _unmet(graph, item, "acceptedAnswer|suggestedAnswer", prefix)


def _crumbs(graph: Graph, crumbs: list[Item]) -> Iterator[str]:
    """The last crumb is the page itself, so it needs no URL."""
    for crumb in crumbs:
        yield from _unmet(graph, crumb, "position", "itemListElement.")
        if not graph.has(crumb, "name") and not any(
            isinstance(x, dict) and graph.has(x, "name") for x in graph.values(crumb, "item")
        ):
            yield "itemListElement.name"
    places = [str(next(iter(graph.values(crumb, "position")), "")) for crumb in crumbs]
    order = sorted(range(len(crumbs)), key=lambda n: places[n].zfill(9)) if all(places) else range(len(crumbs))
    for number in order[:-1]:
        yield from _unmet(graph, crumbs[number], "item", "itemListElement.")
