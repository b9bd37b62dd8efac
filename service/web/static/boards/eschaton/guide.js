export const guide = [
  { title: "Gather Favor", text: "The cult with the most Favor at Armageddon wins. Favor comes from territories where you have the most cubes, from Omens, and from Relics, Fiends and Thralls. If first place is tied, nobody wins." },
  { title: "Zeal and Divination", text: "Your five cards add up to four totals, which you spend in order. Play any Edicts and Auras first. Then pick your deck to draw with Zeal, and the Arcana deck to look at cards with Divination and keep one." },
  { title: "Influence", text: "Pick a cultist in the Conclave to add it to your discard pile. Influence also buys powers: March your cubes, Curse a rival, Dispel a Curse or an Aura, or start a Plague." },
  { title: "Aggression", text: "A point adds a cube (Bolster), moves one along a dotted road (Advance), or destroys one where you have cubes (Slaughter), in that order. Choose the command, then pick on the map. Pick the same place again for one more cube." },
  { title: "Feed the Pyre", text: "Pick the flame on a card that you have not used to burn it. It leaves your deck and still scores. Two Relics of one name in your Pyre give a bonus every turn." },
  { title: "Read the signs", text: "Each round after the first reveals an Event, which lasts that round, or an Omen: a race for 7 Favor, settled at the next Omen or the end. Armageddon comes after 10 to 12 rounds, or sooner if an Event hastens it." },
];
