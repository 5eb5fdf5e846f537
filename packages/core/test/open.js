// A group of one that lasts as long as its test.
import { initProcessGroup } from "@rankwise/core";
import { onTestFinished } from "vitest";
import { solo } from "./solo-backend.js";

export async function open(backend = solo()) {
  const group = await initProcessGroup({ backend });
  onTestFinished(() => group.abort());
  return group;
}
