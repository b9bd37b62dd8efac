const own = ({ view, you }) => view.seats[you];

export const hints = [
  {
    title: "Build a universe",
    on: "play",
    text: "The most points at the end wins. Pick a lit card to play it: its cost is at its foot. Start with a star, which earns Essence and holds planets.",
    shows: ".hand",
  },
  {
    title: "Your Focus is free again",
    on: "withhold",
    text: "Its body is gone. Pick another of your bodies to guard, at no cost.",
    shows: ".own .bodies, .own .void",
  },
  {
    title: "Use your Focus",
    on: "focus",
    text: "Once in each Create you may pick a body of yours and move your Focus there, for free. It is safe from rivals, and a planet then needs no orbit.",
    shows: ".own .bodies, .own .void",
  },
  {
    title: "Planets need orbits",
    on: "play",
    when: (table) => own(table).hand.some((id) => table.card(id).kind === "planet"),
    text: (table) => `A planet with no orbit is rogue, and gives nothing. Your orbits: ${own(table).orbits}. Planets that need one: ${own(table).planets}.`,
    shows: ".own .bodies, .own .void",
  },
  {
    title: "Pass when you are done",
    on: "pass",
    when: ({ phase }) => phase === "create",
    text: "You play one card a turn until you pass, which ends your Create. Account then pays your income. Keep a little Essence to buy cubes with.",
    shows: ".own .holdings",
  },
  {
    title: "Too many planets",
    on: "orbit",
    text: "Pick the planets that get your orbits, or press Pick the best. The others stay in play, and may score in a later eon.",
    shows: ".console",
  },
  {
    title: "Too many cubes",
    on: "return",
    text: "As entropy falls, a pool may keep fewer cubes. Move those that your hand does not need to Return.",
    shows: ".console",
  },
  {
    title: "Plan your hand",
    on: "discard",
    text: "Pick the cards that you cannot soon pay for and discard them, or keep your hand. Either way you draw back up to a full hand.",
    shows: ".hand",
  },
  {
    title: "Fuse your stars",
    on: ["fuse", "narrow"],
    text: "Pick a reaction for each star in turn. A small one saves fuel, so the star lives longer. A large one makes more cubes now.",
    shows: ".console",
  },
  {
    title: "Stars die",
    on: "burn-out",
    text: "This star has no free reaction. If it burns out you lose its points and orbits, but gain a uranium, which cannot be bought.",
    shows: ".console",
  },
  {
    title: "Take or leave",
    on: "harvest",
    text: "New cubes that you take can pay for cards. Those that you leave are fuel. A star left with none burns out at the next Fusion.",
    shows: ".console",
  },
  {
    title: "Buy what your hand needs",
    on: "buy",
    text: "Compare the costs on your cards with your pool, and pick the missing cubes. Cards cost Essence too, so do not spend it all.",
    shows: ".console",
  },
  {
    title: "Watch the entropy",
    when: ({ view }) => view.entropy < view.starting_entropy,
    text: ({ view }) => `Entropy is down to ${view.entropy}. The first Account at 0 ends the match, and only the bodies that you have then will score.`,
    shows: ".entropy",
  },
];
