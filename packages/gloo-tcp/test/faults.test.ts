// Every fault of a group, in two settings that share nothing. The extended tests have the rest.
import { testGroupFaults } from "./faults/group-cases.ts";

testGroupFaults({ size: 3, transport: "shm", sync: false, subgroup: false });
testGroupFaults({ size: 3, transport: "tcp", sync: true, subgroup: true });
