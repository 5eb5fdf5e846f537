// The service, from four ranks down to one.
import { once } from "node:events";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { launch, RIGHT_ANSWERS } from "./service.js";

const withFirst = (x) => `{ "vector": [${x}, 0, 0, 0, 0, 0, 0, 0] }`;
const withK = (k) => `{ "vector": [0, 0, 0, 0, 0, 0, 0, 0], "k": ${k} }`;
const BAD_BODIES = [
  [/JSON/, ["", "{", "x".repeat(10_000)]],
  [/vector must be/, ["null", "7", "[]", '{ "vector": [1] }']],
  [/vector must be/, ['"1"', "null", "[1]", "1e39", "1e999"].map(withFirst)],
  [/k must be/, [0, 101, 1.5, '"3"', null].map(withK)],
  [/body is over 16384 bytes/, [" ".repeat(1_000_000)]],
];

test("answers stay right through bad requests and the loss of every worker", async () => {
  const service = launch(4);
  expect(await service.askAll()).toEqual(RIGHT_ANSWERS);

  for (const [cause, bodies] of BAD_BODIES) {
    for (const body of bodies) {
      const answer = await service.post(body);
      expect(answer).toEqual({ status: 400, error: expect.stringMatching(cause) });
      expect(answer.error.length).toBeLessThan(200);
    }
  }
  expect(await service.post(withK(1), "/other")).toMatchObject({ status: 404 });
  const port = await service.printed(/listening on \S+:(\d+)\n/);
  const halfRequest = "POST /search HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{";
  await once(connect(port, "127.0.0.1").end(halfRequest).resume(), "close");

  // With no request in flight, the shards are dealt again all the same.
  await service.signal(2, "SIGKILL");
  await service.printed(/\[rank 3\] pid \d+ holds vectors 66666 to 99999\n/);
  expect(await service.askAll()).toEqual(RIGHT_ANSWERS);

  for (const rank of [1, 3]) {
    const { answers } = await service.askAllWhileFrozen(rank);
    await service.signal(rank, "SIGKILL");
    expect(await answers).toEqual(RIGHT_ANSWERS);
  }
  await service.printed(/\[rank 0\] pid \d+ holds vectors 0 to 99999\n/);
  expect(await service.askAll()).toEqual(RIGHT_ANSWERS);

  await service.signal(0, "SIGTERM");
  expect(await service.ended).toMatchObject({ code: 0 });
});
