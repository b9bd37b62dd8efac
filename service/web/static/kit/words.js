export const plural = (count, noun, nouns = `${noun}s`) => `${count} ${count === 1 ? noun : nouns}`;

const LIST = new Intl.ListFormat("en-GB");
export const joined = (phrases) => LIST.format(phrases);

/** `black_holes` gives `Black holes`. For keys and ids that the catalogue does not name. */
export function titled(id) {
  const words = String(id)
    .replace(/[-_:]+/g, " ")
    .trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A player's name, with the tag that the server gives to one who could be taken for another. */
export const nameOf = (player) => (player?.tag ? `${player.name} #${player.tag}` : player?.name);

const ORDINALS = new Intl.PluralRules("en-GB", { type: "ordinal" });

/** The API counts seats from 0. `0` gives `1st`. */
export const placeOf = (seat) => `${seat + 1}${{ one: "st", two: "nd", few: "rd" }[ORDINALS.select(seat + 1)] ?? "th"}`;

/** The API's rating starts at 0. At 30 points a unit, a gap means about what it does in chess. */
export const ratingOf = ({ rating, provisional }) => `${Math.round(1500 + 30 * rating)}${provisional ? "?" : ""}`;
export const PROVISIONAL = "A rating has a ? until five matches are played to the end, against three opponents or more.";

export const range = (length) => Array.from({ length }, (_, index) => index);

/** `95` gives `1:35`, and anything from an hour up its two largest units. */
export function clockTime(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  const [days, hours, minutes] = [whole / 86400, (whole / 3600) % 24, (whole / 60) % 60].map(Math.floor);
  if (days) return `${days} d ${hours} h`;
  if (hours) return `${hours} h ${minutes} min`;
  return `${minutes}:${String(whole % 60).padStart(2, "0")}`;
}

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

export function duration(seconds) {
  const [unit, size] = UNITS.find(([, each]) => seconds >= each) ?? UNITS.at(-1);
  return plural(Math.round((seconds / size) * 10) / 10, unit);
}

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const [unit, size] = UNITS.find(([, each]) => seconds >= each) ?? UNITS.at(-1);
  return size === 1 ? "just now" : `${plural(Math.floor(seconds / size), unit)} ago`;
}

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
export const moment = (time) => MOMENT.format(new Date(time));

/** Of a match or a tournament. */
export const titleRemoval = ({ title_removed: { reason } }) => `An operator removed its title: \u2068${reason}\u2069`;
