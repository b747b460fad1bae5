// Usage: node perfetto.js ENGINE_DIRECTORY QUERIES TRACE...
// Loads each trace into Perfetto's trace processor, the WebAssembly build that its web page runs.
// QUERIES is a JSON object of SQL queries, each with one column of JSON text. For each trace, this
// prints a line with the rows of each query.
"use strict";
const fs = require("fs");
const path = require("path");
const vm = require("vm");

// From Perfetto's trace_processor.proto.
const METHOD = {append: 1, finalize: 2, query: 3, reset: 11};
const STREAM = {message: 1};
const RPC = {sequence: 1, request: 2, traceData: 101, queryArgs: 103, queryResult: 203};
// The field of each kind of result, and that of the error within it.
const ERRORS = [[201, 2], [203, 2], [212, 1]];
const QUERY_ARGS = {sql: 1};
const QUERY_RESULT = {batch: 3};
const BATCH = {strings: 5};

function varint(number) {
  const bytes = [];
  for (; number > 127; number >>>= 7) bytes.push((number & 127) | 128);
  return Buffer.from([...bytes, number]);
}

const numberField = (id, number) => Buffer.concat([varint(id << 3), varint(number)]);
const bytesField = (id, bytes) => Buffer.concat([varint((id << 3) | 2), varint(bytes.length), bytes]);

// The values of one field of bytes, in a message whose other fields are bytes or varints.
function valuesOf(message, id) {
  const values = [];
  let at = 0;
  const readVarint = () => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      number += (message[at] & 127) * scale;
      if (message[at++] < 128) return number;
    }
  };
  while (at < message.length) {
    const [tag, size] = [readVarint(), readVarint()];
    if ((tag & 7) !== 2) continue;
    if (tag >> 3 === id) values.push(message.subarray(at, at + size));
    at += size;
  }
  return values;
}

const within = (messages, id) => messages.flatMap((message) => valuesOf(message, id));

class Engine {
  // The bundle expects to be a web worker.
  static async start(directory) {
    const load = (name) => fs.readFileSync(path.join(directory, path.basename(name)));
    const ignore = () => {};
    const worker = {
      TextDecoder, TextEncoder, URL, Uint8Array, performance, setTimeout, clearTimeout,
      console: {log: ignore, warn: ignore, error: ignore},
      crypto: require("crypto").webcrypto,
      location: {href: "http://localhost/"},
      WorkerGlobalScope: class {},
      XMLHttpRequest: class {
        open(_, url) { this.response = load(url); }
        send() {}
      },
    };
    worker.self = worker;
    vm.runInNewContext(load("engine_bundle.js").toString(), worker);
    await new Promise(setImmediate);
    const engine = new Engine();
    worker.onmessage({data: engine.port});
    return engine;
  }

  sequence = 0;
  received = [];
  port = {postMessage: (bytes) => this.received.push(Buffer.from(bytes))};

  call(method, ...fields) {
    const header = [numberField(RPC.sequence, this.sequence++), numberField(RPC.request, method)];
    this.port.onmessage({data: bytesField(STREAM.message, Buffer.concat([...header, ...fields]))});
    const replies = valuesOf(Buffer.concat(this.received.splice(0)), STREAM.message);
    for (const [result, error] of ERRORS) {
      const text = within(within(replies, result), error).join("");
      if (text) throw new Error(text);
    }
    return replies;
  }

  // It replaces the trace before.
  load(trace) {
    this.call(METHOD.reset);
    const chunk = 1 << 23;
    for (let at = 0; at < trace.length; at += chunk) {
      this.call(METHOD.append, bytesField(RPC.traceData, trace.subarray(at, at + chunk)));
    }
    this.call(METHOD.finalize);
  }

  query(sql) {
    const args = bytesField(RPC.queryArgs, bytesField(QUERY_ARGS.sql, Buffer.from(sql)));
    const results = within(this.call(METHOD.query, args), RPC.queryResult);
    return within(within(results, QUERY_RESULT.batch), BATCH.strings)
      .flatMap((strings) => strings.toString().split("\0").slice(0, -1))
      .map((row) => JSON.parse(row));
  }
}

const [directory, queries, ...traces] = process.argv.slice(2);
Engine.start(directory).then((engine) => {
  for (const trace of traces) {
    engine.load(fs.readFileSync(trace));
    const rows = Object.entries(JSON.parse(queries)).map(([name, sql]) => [name, engine.query(sql)]);
    console.log(JSON.stringify(Object.fromEntries(rows)));
  }
});
