// vitest runs this before each test file, in a process that ends with the file.
import { acquireSlot } from "./index.js";

const { TEST_SLOTS_SOCKET } = process.env;
if (TEST_SLOTS_SOCKET) await acquireSlot(TEST_SLOTS_SOCKET);
