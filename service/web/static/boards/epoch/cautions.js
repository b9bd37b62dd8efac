// What the panel says against a move before it is sent.

export function caution({ choice }, action, { want, want_any: unnamed }) {
  if (action.id === "pass") return choice.matching("meld").length > 0 && { text: "This gives up your meld for this turn." };
  const asksNothing = ["offer", "offer_to_table"].includes(action.id) && !want.length && !Object.keys(unnamed).length;
  return asksNothing && { harms: true, text: "This offer asks for nothing in return." };
}
