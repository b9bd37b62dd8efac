// A sound and the browser's own notification, for a player who has chosen them.

import { h } from "../kit/dom.js";
import { checkbox } from "./new-match.js";
import { kept } from "./storage.js";

const REMEMBERED = 200;
const CHIME_HERTZ = [659, 880];
const NOTE_SECONDS = 0.14;
const LATEST_CHIME_MILLISECONDS = 1000;

let audio;

const mayNotify = () => window.Notification?.permission === "granted";
const chosen = () => kept.get("alerts") ?? {};
const choose = (choice) => kept.set("alerts", { ...chosen(), ...choice });

async function chime() {
  const asked = performance.now();
  audio ??= new AudioContext();
  await audio.resume(); // Where a page must be touched before it may sound, this waits for that.
  if (performance.now() - asked > LATEST_CHIME_MILLISECONDS) return;
  CHIME_HERTZ.forEach((frequency, place) => {
    const [note, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    const start = audio.currentTime + place * NOTE_SECONDS;
    const end = start + 3 * NOTE_SECONDS;
    volume.gain.setValueAtTime(0.2, start).exponentialRampToValueAtTime(0.001, end);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(end);
  });
}

function show(words, path) {
  try {
    const shown = new Notification(words, { tag: path, renotify: true, icon: "/static/logo.svg" });
    shown.onclick = () => {
      shown.close();
      focus();
      if (path !== location.pathname) location.assign(path);
    };
  } catch {
    // On Android only a service worker may show one.
  }
}

/** Notes that the player knows of this, so that no tab rings for it. Says whether it was news. */
export function hush(id) {
  const known = kept.get("alerted") ?? [];
  if (!known.includes(id)) kept.set("alerted", [...known, id].slice(-REMEMBERED));
  return !known.includes(id);
}

/** Once for each `id`, however many tabs are open. */
export function ring(id, words, path) {
  if (!hush(id)) return;
  if (chosen().sound) chime();
  if (chosen().notification && mayNotify() && !document.hasFocus()) show(words, path);
}

export function alertSettings(redraw) {
  const setSound = (sound) => {
    choose({ sound });
    if (sound) chime();
    redraw();
  };
  const setNotification = async (notification) => {
    choose({ notification });
    if (notification) await Notification.requestPermission();
    redraw();
  };
  const isBarred = !window.Notification || Notification.permission === "denied";
  const notifies = Boolean(chosen().notification) && mayNotify();
  return h(
    "div.alert-settings",
    { role: "group", "aria-label": "Alerts" },
    checkbox("Play a sound", "When it is my turn, or something waits for me.", Boolean(chosen().sound), setSound),
    // A new box for each answer of the browser's, so that a refusal takes the tick away again.
    h(
      "div",
      { key: window.Notification?.permission },
      checkbox(
        "Notify me",
        isBarred ? "This browser does not allow it here." : "While a tab of this site is open in the background.",
        notifies,
        setNotification,
        isBarred,
      ),
    ),
  );
}
