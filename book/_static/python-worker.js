// Python's own thread. python.js starts it, and sends it one call at a time.
const MOST_PRINTED = 20_000; // Characters in one call, so that a loop cannot flood the page.
const runtime = new URL(new URL(location).searchParams.get("runtime"), location);
let answers, room, cancelled;

async function download(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw new Error(`${address} is missing`);
  return response.arrayBuffer();
}

function stream() {
  const decoder = new TextDecoder();
  return {
    write(bytes) {
      if (room > 0) {
        const text = decoder.decode(bytes, { stream: true }).slice(0, room);
        room -= text.length;
        postMessage({ printed: room > 0 ? text : `${text}\n… and more, which is not shown.` });
      }
      return bytes.length;
    },
  };
}

async function start() {
  const [python, packages, book] = await Promise.all([
    import(`${runtime}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({
      indexURL: runtime.href,
      env: { PYTHONUNBUFFERED: "1", PYTHONDONTWRITEBYTECODE: "1", PYTHONPATH: "/book" },
    })),
    download(`${runtime}packages.zip`),
    download(new URL("../book.zip", runtime), { cache: "no-cache" }),
  ]);
  postMessage({ stage: 1 });
  python.setStdin({ error: true });
  python.setStdout(stream());
  python.setStderr(stream());
  python.unpackArchive(packages, "zip", { extractDir: "/book" });
  python.unpackArchive(book, "zip", { extractDir: "/book" });
  python.runPython("import importlib; importlib.invalidate_caches()");
  answers = python.pyimport("tools.page").answers;
  postMessage({ ready: true });
}

async function call({ target, args }) {
  [room, cancelled] = [MOST_PRINTED, false];
  const messages = answers(target, args);
  for (const text of messages) {
    const message = JSON.parse(text);
    postMessage(message);
    if (!("partial" in message)) return;
    await new Promise((resume) => setTimeout(resume)); // A request to cancel can arrive here.
    if (cancelled) break;
  }
  postMessage({ result: null });
}

const crash = (error) => postMessage({ crashed: String(error.message ?? error) });
onmessage = ({ data }) => (data.cancel ? (cancelled = true) : call(data).catch(crash));
start().catch(crash);
