// HTTP/1.1 on a bare socket, so that the driver takes as little as it can from the cores that it shares.
import { connect } from "node:net";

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

// Each chunk holds whole frames, so the chunks' own framing can be passed over.
export function follow(port, path, token, onData, onEnd) {
  const socket = open(port, (text) => {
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
  });
  socket.write(`${head(`GET ${path}`, token)}\r\n`);
}
