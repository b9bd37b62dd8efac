// What the panel says against a move before it is sent.

/** A flip that takes power from the player's side, or adds it to the rival's. */
export function caution({ view, you }, action) {
  for (const [seat, { cards }] of view.lands.flatMap(({ sides }) => [...sides.entries()])) {
    const placed = cards.find(({ space }) => action.id === `flip:${space}`);
    if (!placed) continue;
    const faceDown = view.seats[seat].face_down_power;
    if (seat === you && placed.power > faceDown) return { harms: true, text: "This turns your own card face down." };
    if (seat !== you && !placed.face_up && !faceDown) return { harms: true, text: "This turns your rival's card face up, where it scores." };
  }
  return null;
}
