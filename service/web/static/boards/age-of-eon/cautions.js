// What a move destroys or forfeits. Such a move always asks.

/** A flip that takes power from the player's side, or adds it to the rival's. */
function flipping({ view, you }, space) {
  for (const [seat, { cards }] of view.lands.flatMap(({ sides }) => [...sides.entries()])) {
    const placed = cards.find((each) => each.space === space);
    if (!placed) continue;
    const faceDown = view.seats[seat].face_down_power;
    if (seat === you && placed.power > faceDown) return { harms: true, text: "This turns your own card face down." };
    if (seat !== you && !placed.face_up && !faceDown) return { harms: true, text: "This turns your rival's card face up, where it scores." };
  }
  return null;
}

const spaceOf = ({ id }) => id.split(":")[1];

function forcing(table, action, { space }) {
  const { force } = table.card(table.view.seats[table.you].character);
  if (force === "replace") return { text: "This destroys your card, and spends your Force." };
  if (force === "destroy-pair") return { text: "This destroys both cards, and spends your Force." };
  return (force.startsWith("flip") && flipping(table, space)) || { text: "This spends your Force for this battle." };
}

/** The Force keeps for a later turn, unless there is none, or only the battle's last. */
function ending({ view, you }) {
  const [mine, theirs] = [you, 1 - you].map((seat) => view.seats[seat].hand_count);
  return (mine === 0 || (mine === 1 && theirs <= 1)) && { text: "This is your last chance to use your Force." };
}

function declining(table) {
  return table.choice.matching("flip").some((flip) => !flipping(table, spaceOf(flip))) && { text: "This gives up your card's flip." };
}

const CAUTIONS = {
  flip: (table, action) => flipping(table, spaceOf(action)),
  "decline-flip": declining,
  force: forcing,
  "end-turn": ending,
  discard: () => ({ text: "You lose these cards for this battle." }),
};

export const caution = (table, action, args) => CAUTIONS[action.id.split(":")[0]]?.(table, action, args);
