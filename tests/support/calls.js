// Answers the calls of `node.py`, one a line.

import { createInterface } from "node:readline";

const exports = await import(process.argv[2]);
for await (const line of createInterface({ input: process.stdin })) {
  const [name, parameters] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: await exports[name](...parameters) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.stack }));
  }
}
process.exit();
