// The commands, flags and MCP tools of our programs, as one fact a line.

import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

/** Lists what `--help` shows of a program and of each of its subcommands. */
export function flagFacts(program: string, words: string[] = []): string[] {
  const help = execFileSync(program, [...words, '--help'], { encoding: 'utf8', env: {} });
  const command = [basename(program), ...words].join(' ');
  const [, commands = ''] = help.match(/^Commands:\n((?: {2}.*\n)+)/m) ?? [];
  const subcommands = captures(commands, /^ {2}(\S+)/gm).filter((name) => name !== 'help');
  const usage = captures(help, /^Usage: (.*)/gm).join('');
  const facts = [`${command}: requires ${usage.replace(/ \[[^\]]*\](\.\.\.)?/g, '')}`];
  // An entry starts with its flags or its name, and goes on over the lines that are indented further.
  for (const [, head = '', text = ''] of help.matchAll(/^ {2,6}([-<[]\S*(?: \S+)*)((?:.*\n)(?:(?: {8}.*)?\n)*)/gm)) {
    const name = head.match(/--[\w-]+/)?.[0] ?? head;
    const unwrapped = text.replace(/\s+/g, ' ');
    const details = [
      ...captures(head, /(?<![\w-])(-\w),/g).map((short) => `also ${short}`),
      ...captures(text, /^ +- ([\w-]+):/gm).map((value) => `value ${value}`),
      ...captures(unwrapped, /\[possible values: (.*?)\]/g).flatMap((all) =>
        all.split(', ').map((it) => `value ${it}`),
      ),
      ...captures(unwrapped, /\[env: (\w+)/g).map((variable) => `variable ${variable}`),
      ...captures(unwrapped, /\[default: (\S+)\]/g).map((value) => `default ${value}`),
    ];
    const takes = head.includes(' <') ? 'takes a value' : 'exists';
    facts.push(...[takes, ...details].map((detail) => `${command}: ${name} ${detail}`));
    // An argument that has become optional can still be given.
    if (name.startsWith('[')) facts.push(`${command}: ${name.replace(/\[(.*)\]/, '<$1>')} exists`);
  }
  return [...facts, ...subcommands.flatMap((name) => flagFacts(program, [...words, name]))];
}

/** Lists the tools of `bpmn mcp`, with their arguments. */
export async function toolFacts(program: string): Promise<string[]> {
  const client = new Client({ name: 'surface', version: '1' });
  await client.connect(new StdioClientTransport({ command: program, args: ['mcp'] }));
  const { tools } = await client.listTools();
  await client.close();
  return tools.flatMap(({ name, inputSchema: { properties = {}, required = [] } }) => [
    `mcp ${name}: requires {${required.sort()}}`,
    ...Object.entries(properties).map(([key, value]) => `mcp ${name}: ${key} is ${(value as { type: string }).type}`),
  ]);
}

function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([, captured = '']) => captured);
}
