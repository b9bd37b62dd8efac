// What the panel says against a move before it is sent.

export function caution(_, action, { want, want_any: unnamed }) {
  const asksNothing = ["offer", "offer_to_table"].includes(action.id) && !want.length && !Object.keys(unnamed).length;
  return asksNothing && { harms: true, text: "This offer asks for nothing in return." };
}
