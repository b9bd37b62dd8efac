const own = ({ view, you }) => view.seats[you];
const holds = (table, test) => own(table).hand.map(table.card).some(test);

export const hints = [
  {
    title: "Outlast your rival",
    on: "empire",
    text: "Each battle lost costs one of your three demigods. Empires have the same cards and differ only in their Forces. Pick any with a gold edge.",
    shows: ".empires",
  },
  {
    title: "Line them up",
    on: "order",
    text: "Pick all three demigods, first fighter first. One with a low number reaches its Force sooner.",
    shows: ".characters",
  },
  {
    title: "First or second",
    on: "go",
    text: "Second plays the battle's last card, knowing all the rest. But no Force may be used on that last turn.",
    shows: ".contest",
  },
  {
    title: "Flip a card",
    on: "flip",
    text: "Pick a lit card to turn it over. Turn a strong card of your rival's down, or a hidden one of yours up.",
    shows: ".placed[data-lit]",
  },
  {
    title: "Give up cards",
    on: "discard",
    text: "Your Force drew extra cards. Pick the ones that you need least.",
    shows: ".hand",
  },
  {
    title: "Fight for the Lands",
    on: "play-face-down",
    text: "Pick a card in your hand, then a lit space on your side of a Land. The greater power takes a Land, and more Lands win the battle.",
    shows: ".hand",
  },
  {
    title: "Your Force is ready",
    on: "force",
    text: "Press Use Force, and pick the cards that light up. It works once a battle, before or after your card, so you may save it for a later turn.",
    shows: ".force.ready[data-lit]",
  },
  {
    title: "Match the symbol",
    on: "play",
    text: "A card goes face up only on a Land that shows its symbol. Anywhere else it goes face down, and scores nothing.",
    shows: ".lands",
  },
  {
    title: "Two Lands are enough",
    on: "play",
    text: "The crown shows who leads on each Land. You have seven cards for nine spaces, so give one Land up and win the others.",
    shows: ".lands",
  },
  {
    title: "Spend weak cards on Seals",
    on: "cast-seal",
    text: "Pick a weak card, then Seal under a Land. It goes face down, and your rival has one space fewer there.",
    shows: ".ways",
  },
  {
    title: "Low cards have tricks",
    on: "play",
    when: (table) => holds(table, ({ effect }) => effect?.startsWith("flip")),
    text: "A card with arrows or a bolt can flip another on its Land, if you play it face up. Keep it until a strong rival card lies there.",
    shows: ".hand",
  },
  {
    title: "Your Homeland",
    on: "play",
    when: ({ view, you }) => view.lands.some((land) => land.homeland_of === you),
    text: "One Land is your Homeland. You win a tie there, and cards that show a house score more on it.",
    shows: ".lands",
  },
  {
    title: "Reach your Force",
    on: "play",
    when: (table) => own(table).force === "gathering",
    text: (table) => `At ${own(table).threshold} face-up power, over all Lands, your demigod's Force is ready. You have ${own(table).face_up_power}.`,
    shows: ".champion.own .force",
  },
];
