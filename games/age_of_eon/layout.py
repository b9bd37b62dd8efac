"""The fixed shape of a battle, and the ids of its Lands and spaces."""

SEATS = (0, 1)
LANDS = (0, 1, 2)
SPACES_A_SIDE = 3
HAND_SIZE = 7
SEALS_A_BATTLE = 2
CHARACTERS_AN_EMPIRE = 3

LAND_IDS = ("land-1", "land-2", "land-3")
LAND_NAMES = ("the first Land", "the second Land", "the third Land")
LAND_INDEX = {land_id: land for land, land_id in enumerate(LAND_IDS)}

SPACE_IDS = tuple(
    tuple(tuple(f"{land_id}-{seat}-{number}" for number in range(1, SPACES_A_SIDE + 1)) for seat in SEATS)
    for land_id in LAND_IDS
)
"""By Land and seat. A card on the table is always named by its space, which tells nothing of a face-down one."""

LAND_AND_SEAT = {space: (land, seat) for land in LANDS for seat in SEATS for space in SPACE_IDS[land][seat]}


def land_name(space: str) -> str:
    return LAND_NAMES[LAND_AND_SEAT[space][0]]
