// The API tells programs which header, route or field to mend. People are told the rest, in their own words.

import { duration, titled } from "../kit/words.js";

/** A route, a header, or anything in backticks but a command of `eonlog`, which an operator can use. */
const FOR_PROGRAMS = /\/v1\/|\/docs\b|\bFetch |Eonlog-Invite|`(?!eonlog )\S[^`]*`/;
const FIELD_NAMES = { url: "Address", "clock.seconds": "Seconds", "clock.bank": "Bank" };
/** The stock messages of the server's validator. */
const STOCK = [
  [/^String does not match expected pattern\.$/, "That does not look right. Check it for a slip."],
  [/^(Missing data for required field|Field may not be null)\.$/, "It is needed."],
  [/^Length must be between (\d+) and (\d+)\.$/, "Use $1 to $2 characters."],
  [/^Longer than maximum length (\d+)\.$/, "Use $1 characters at most."],
  [/^Must be greater than or equal to (\S+) and less than or equal to (\S+)\.$/, "Choose from $1 to $2."],
  [/^Not a valid (integer|number)\.$/, "Use a whole number."],
  [/^Not a valid datetime\.$/, "That is not a date."],
  [/^Not a valid URL\.$/, "That is not a web address."],
];
const REWORDED = [
  [/^That token is unknown/, "That key or token is unknown"],
  [/^This needs a token with the role player\./, "Only a player can do this."],
  [/^This needs a token with the role (.*)\./, "Only an $1 can do this."],
  [
    /^(That is not your current prompt|The prompt has changed|The player signed after|The signature names).*/,
    "The table changed before your move arrived. Choose again.",
  ],
  [/^That prompt timed out.*/, "Your time ran out, and a move was made for you."],
  [/^That prompt has already had another answer.*/, "You have already made this move, perhaps on another device."],
  [/^A bot stands in for you\..*/, "A bot stands in for you. Take your seat back first."],
  [/^Seat \d+ (is taken|is not for you)\..*/, "That seat $1. Choose another."],
  [/^Seat \d+ has no prompt.*/, "That player has no move to make here."],
  [/^No worker is alive to give advice.*|^The workers are too busy to give advice now\./, "No advice can be had just now."],
  [/^(Choose an event after|Play was over after that event).*/, "Choose a step after the deal, and before play ended."],
  [/^A fork may descend from .*/, "This match has been played on from too often. Play on from an earlier one."],
  [/^A fork or a tournament's table has no rematch\./, "This kind of match has no rematch."],
  [/, or your seek has lapsed\./, " any more."],
  [/can give a new token\./, "can give you a new key."],
  [/^Your account has no such token\..*/, "That device is signed out already."],
  [/^That id token has been used already.*/, "That sign-in has been used already. Start it again."],
  [/^That id token /, "That sign-in "],
  [
    /^This account's token has been replaced since this identity was linked.*/,
    "Your key was replaced, so this sign-in must be confirmed again. Do that on the account page of a device that is signed in, or ask an operator for a key.",
  ],
  [/Try again in (\d+) s\./, (_, seconds) => `Try again in ${duration(Number(seconds))}.`],
];
/** For when nothing else is left to say. */
const BY_CODE = {
  unauthenticated: "Choose a name or sign in first.",
  forbidden: "That is not allowed here.",
  not_found: "That cannot be found.",
};

const replaced = (text, rules) => rules.reduce((words, [pattern, plain]) => words.replace(pattern, plain), text);

function forPeople(text) {
  const sentences = text.split(/(?<=\.) /).filter((sentence) => !FOR_PROGRAMS.test(sentence));
  return sentences.join(" ").replaceAll("`", "");
}

function aboutField([field, causes]) {
  const words = causes.map((cause) => forPeople(replaced(cause, STOCK))).join(" ");
  const name = FIELD_NAMES[field] ?? titled(field.split(".").findLast((part) => !/^\d+$/.test(part)));
  return words.trim() && `${name}: ${words}`;
}

export function inPlainWords({ code, detail = "", errors }) {
  const isByField = errors && detail.startsWith(`${Object.keys(errors)[0]}: `);
  const words = isByField ? Object.entries(errors).map(aboutField).join(" ") : forPeople(replaced(detail, REWORDED));
  return words.trim() || BY_CODE[code] || "The server cannot take that. Reload the page, and try again.";
}
