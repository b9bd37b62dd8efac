import { plural } from "../../kit/words.js";

const own = ({ view, you }) => view.seats[you];

export const hints = [
  {
    title: "Gather a meld",
    on: "ready",
    text: "Each turn you may meld one Age with as many Advances as its number. Trading comes first. If you hold what you need, or want no trade, press Done trading.",
    shows: ".hand",
  },
  {
    title: "An offer for you",
    on: ["accept", "decline"],
    text: "Compare the two sides, then Accept, Decline or Counter. If you may choose what to pay with, pick it in your hand. An Advance marked new is one you have no level in.",
    shows: ".offer.incoming",
  },
  {
    title: "Make an offer",
    on: ["offer", "offer_to_table", "offer_for_age", "offer_for_one_of", "gift", "request"],
    text: "Pick spare cards in your hand. In the market, add what you want back, such as Any Advance, and pick a rival.",
    shows: ".stall",
  },
  {
    title: "Your offer is out",
    on: "withdraw",
    text: "It stands until it is answered or the trading ends. You can withdraw it before then.",
    shows: ".offers",
  },
  {
    title: "Make a meld",
    on: "meld",
    text: "Pick a lit Age, then as many Advances as its number. Each gains you a level. Advances that are new to you help most.",
    shows: ".hand",
  },
  {
    title: "No meld this turn",
    on: "pass",
    when: ({ choice }) => !choice.matching("meld").length,
    text: "You lack an Age of the right aspect, or enough Advances for it. Pass: next turn brings new cards.",
    shows: ".hand",
  },
  {
    title: "Cut your hand down",
    on: "discard",
    text: ({ view }) => `You may keep ${plural(view.hand_limit, "card")}. Pick those to discard. High Ages are the hardest to meld.`,
    shows: ".hand",
  },
  {
    title: "Ages alternate",
    on: ["ready", "meld"],
    when: (table) => own(table).next_aspect !== null,
    text: (table) => `Your next meld needs a ${own(table).next_aspect} Age, and the one after it the other kind. Keep a low Age of each.`,
    shows: ".hand",
  },
  {
    title: "Explore with spare Ages",
    on: "explore",
    text: "Two Ages that you cannot use buy one new card. Press Explore, and pick the two.",
    shows: "[data-action=explore]",
  },
  {
    title: "Sets and leads score",
    on: ["ready", "meld"],
    when: (table) => own(table).ages.length > 0,
    text: "A level in every Advance of a set earns its Greatness points. Each Advance in which you lead alone scores too. The chronicle shows both.",
    shows: ".chronicle .set",
  },
  {
    title: "The race to go out",
    on: ["ready", "meld"],
    when: ({ view }) => view.seats.some(({ ages }) => ages.length >= 3),
    text: ({ view }) => `The first to make ${plural(view.melds_to_go_out, "meld")} scores for going out, and ends the match. The highest score then wins.`,
    shows: ".civilizations",
  },
];
