// Runs the WebAssembly build of this package, and lends it a way to print.
import { readFileSync } from "node:fs";

const print = (text, len) => console.log(Buffer.from(instance.exports.memory.buffer, text, len).toString());
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { print } });
process.exitCode = instance.exports.main();
