export const guide = [
  { title: "Create", text: "Take turns to spend Essence and cubes on a card. Pick a lit card, and its target if it has one. Stars hold planets in orbit; a planet with no orbit is rogue, and gives nothing." },
  { title: "Guard with your Focus", text: "Once in each Create, pick one of your bodies to put your Focus on it. Rivals' cards cannot touch it, and a focused planet needs no orbit." },
  { title: "Account and Plan", text: "When all have passed, your bodies give points and Essence. Points are counted afresh each eon. Then discard what you do not want, and draw up to 7." },
  { title: "Fuse and harvest", text: "Each star turns some of its fuel into other cubes, by the fusion chart. Take the new cubes, or leave them as fuel. When its fuel fits no recipe, the star burns out and you get a uranium." },
  { title: "Purchase", text: "Buy the cubes that your hand needs from the stockpile. It can run out, and uranium is never sold." },
  { title: "Outlast the universe", text: "Entropy falls by one whenever a star or planet leaves play. The first Account at 0 ends the match, and the most points wins." },
];
