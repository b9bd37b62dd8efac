export const guide = [
  { title: "Build a civilization", text: "Everyone plays at once, and draws 3 cards a turn. A card is an Age, positive or negative, or an Advance from one of 12 sets." },
  { title: "Trade", text: "Pick cards in your hand to give, name a price, and pick a partner or the whole table. Accept, decline or counter those that come to you. When everyone is done trading, an unanswered offer gets one last look." },
  { title: "Meld", text: "Pick an Age, then as many Advances as its number. You gain a level in each. Your Ages must alternate between positive and negative." },
  { title: "Keep your hand lean", text: "You keep 7 cards at the end of a turn. Explore to swap two Ages that you cannot use for a new card." },
  { title: "Score", text: "A level in every Advance of a set is worth 3 or 4 points, and 2 more if one meld holds them all. Each Advance in which you lead alone is worth 1." },
  { title: "Go out", text: "A tenth meld is worth 5 points, and ends the match. The highest score wins." },
];
