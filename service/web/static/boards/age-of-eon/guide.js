export const guide = [
  {
    title: "Lead an empire",
    text: "Pick an empire, and secretly order its three demigods. Each battle that you lose costs you one. Outlast your rival to win.",
  },
  {
    title: "Fight for three Lands",
    text: "Take turns to place one of your seven cards. Face up it counts its power and its effect fires, but it must show the Land's symbol. Face down it goes anywhere, and counts nothing.",
  },
  {
    title: "Cast Seals",
    text: "Twice a battle, a face-down card can bring a Seal, which blocks one of your rival's three spaces on that Land.",
  },
  {
    title: "Unleash your Force",
    text: "Once your face-up power reaches your demigod's threshold, you may use their Mighty Force: once a battle, before or after your card, but not on the last turn.",
  },
  {
    title: "Take more Lands",
    text: "When both hands are empty, each Land goes to the greater power. You win ties on your Homeland. Whoever takes more Lands wins the battle.",
  },
];
