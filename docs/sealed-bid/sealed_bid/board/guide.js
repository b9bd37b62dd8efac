export const guide = [
  { title: "Your hand", text: "You get four hidden cards of a deck numbered 1 to 20." },
  { title: "Bid", text: "In each round, click one card and confirm. Nobody sees it until all have bid." },
  { title: "The prize", text: "The highest bid takes it. It is worth 1 point in the first round, and 4 in the last." },
  { title: "The end", text: "Every bid is spent, won or lost. After four rounds, the most points win." },
];
