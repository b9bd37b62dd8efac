// HTTP/1.1 on a bare socket, so that the driver takes as little as it can from the cores that it shares.
import { connect } from "node:net";
import { createGunzip } from "node:zlib";

function open(port, consume) {
  const socket = connect({ port, host: "127.0.0.1", noDelay: true });
  let unread = "";
  socket.setEncoding("latin1").on("data", (data) => (unread = consume(unread + data)));
  return socket;
}

const head = (line, token) => `${line} HTTP/1.1\r\nHost: bench\r\n${token ? `Authorization: Bearer ${token}\r\n` : ""}`;

export function poster(port) {
  let settle, reply;
  const socket = open(port, (text) => {
    const start = text.indexOf("\r\n\r\n") + 4;
    if (start < 4 || text.length < start + Number(/content-length: (\d+)/i.exec(text)[1])) return text;
    settle({ status: Number(text.slice(9, 12)), text: text.slice(start) });
    return "";
  });
  const post = (path, value, token, headers = "") => {
    const body = JSON.stringify(value);
    const type = `Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n`;
    socket.write(head(`POST ${path}`, token) + headers + type + body);
    return (reply = new Promise((resolve) => (settle = resolve)));
  };
  return Object.assign(post, { idle: () => reply });
}

const idlePosters = [];

/** As `poster`, but on connections that all callers share, as a proxy's are. */
export function sharedPoster(port) {
  let reply;
  const post = (...request) => {
    const through = idlePosters.pop() ?? poster(port);
    return (reply = through(...request).finally(() => idlePosters.push(through)));
  };
  return Object.assign(post, { idle: () => reply });
}

/** Passes a reply's chunks through gzip, and then to `consume`. */
function inflating(consume) {
  let [hasHead, unread] = [false, ""];
  const gunzip = createGunzip().setEncoding("latin1").on("data", (data) => (unread = consume(unread + data)));
  return (text) => {
    if (!hasHead) {
      if (!(hasHead = text.includes("\r\n\r\n"))) return text;
      text = text.slice(text.indexOf("\r\n\r\n") + 4);
    }
    for (;;) {
      const start = text.indexOf("\r\n") + 2;
      const end = start + parseInt(text, 16);
      if (start < 2 || text.length < end + 2) return text;
      gunzip.write(text.slice(start, end), "latin1");
      text = text.slice(end + 2);
    }
  };
}

// Each plain chunk holds whole frames, so the chunks' own framing can be passed over.
export function follow(port, path, token, onData, onEnd, gzip) {
  const read = (text) => {
    const frames = text.split("\n\n");
    const rest = frames.pop();
    for (const frame of frames) {
      if (frame.includes("event: end\n")) {
        socket.destroy();
        onEnd();
      } else if (onData && frame.includes("\ndata: ")) {
        onData(JSON.parse(frame.slice(frame.indexOf("\ndata: ") + 7)));
      }
    }
    return rest;
  };
  const socket = open(port, gzip ? inflating(read) : read);
  socket.write(`${head(`GET ${path}`, token)}${gzip ? "Accept-Encoding: gzip\r\n" : ""}\r\n`);
}
