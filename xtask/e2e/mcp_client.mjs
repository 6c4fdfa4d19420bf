// Records a finding through an official client, and prints the packet that it then gets.
import assert from "node:assert";

const [opening, command] = process.argv.slice(2);
const modern = opening === "discover";
const { Client } = await import(modern ? "@modelcontextprotocol/client" : "@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = await import(modern ? "@modelcontextprotocol/client/stdio" : "@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "e2e", version: "1" }, modern ? { versionNegotiation: { mode: "auto" } } : {});
await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env }));
assert.equal((await client.listTools()).tools.length, 16);
assert.match((await client.callTool({ name: "record_finding", arguments: { text: "The pump is old." } })).content[0].text, /\[\d+\]/);
assert.ok((await client.callTool({ name: "wish", arguments: { txet: "typo" } })).isError);
process.stdout.write((await client.callTool({ name: "context", arguments: {} })).content[0].text);
await client.close();
