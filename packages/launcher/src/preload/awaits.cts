// Finds where the async functions of an idle process are suspended.
import inspector = require("node:inspector/promises");
import frames = require("./frames.cjs");

const MAX_PROMISES = 10_000;
const MAX_STACKS = 3;

/** Every promise that is still reachable. The session is within this process, and needs no port. */
async function livePromises(): Promise<Promise<unknown>[]> {
  const session = new inspector.Session();
  session.connect();
  const { result } = await session.post("Runtime.evaluate", { expression: "Promise.prototype" });
  const prototypeObjectId = result.objectId!;
  const { objects } = await session.post("Runtime.queryObjects", { prototypeObjectId });
  await session.post("Runtime.callFunctionOn", {
    objectId: objects.objectId!,
    functionDeclaration: "function () { globalThis[Symbol.for('rankwise.promises')] = this; }",
  });
  session.disconnect();
  return Reflect.get(globalThis, Symbol.for("rankwise.promises")) as Promise<unknown>[];
}

/**
 * The functions that await `promise`. V8 finds the async frames of a stack trace by following the
 * running callback's promise to those that depend on it, so `promise` is made to look like one of them.
 */
function awaitersOf(promise: Promise<unknown>): Promise<string> {
  return new Promise((resolve) => {
    const ignore = () => {};
    const probe = Promise.resolve().then(function capture() {
      const trace = { stack: "" };
      Error.captureStackTrace(trace, capture);
      return resolve(frames.programFrames(trace.stack));
    });
    function Dependent(executor: (resolve: () => void, reject: () => void) => void) {
      executor(ignore, ignore);
      return promise;
    }
    void Object.assign(probe, { constructor: { [Symbol.species]: Dependent } }).then(ignore);
  });
}

/** The longest chains of awaits that pass through the program's own code. */
async function pendingAwaits(): Promise<string[]> {
  const promises = (await livePromises()).slice(0, MAX_PROMISES);
  const isOwnFrame = (frame: string) =>
    /:\d+/.test(frame) && !frame.includes("/node_modules/") && !frame.includes(__dirname);
  const stacks = [...new Set(await Promise.all(promises.map(awaitersOf)))].filter((stack) =>
    stack.split("\n").some(isOwnFrame),
  );
  return stacks
    .filter((stack) => !stacks.some((longer) => longer !== stack && longer.endsWith(stack)))
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_STACKS);
}

export = { pendingAwaits };
