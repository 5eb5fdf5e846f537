// One of the processes that load a crowded host. It spins until its parent is gone or its time is up.
const parent = Number(process.argv[2]);
const lifetimeMs = Number(process.argv[3]);
console.log("spinning");
while (process.ppid === parent && performance.now() < lifetimeMs);
